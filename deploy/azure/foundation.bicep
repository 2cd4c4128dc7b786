// Everything that the apps need before they can start: stores, registry, vault and identities.

@description('Starts the name of each resource. Lower-case letters and digits.')
@minLength(3)
@maxLength(10)
param prefix string = 'placescout'

param location string = resourceGroup().location

@description('The object id of the person who sets the secrets.')
param operatorId string

@description('Lets connection strings work too, as a backup or restore from outside Azure needs.')
param allowKeys bool = false

var name = '${prefix}${uniqueString(resourceGroup().id)}'
var roles = loadJsonContent('roles.json')

resource crawler 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = {
  name: '${prefix}-crawler'
  location: location
}

resource classifier 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = {
  name: '${prefix}-classifier'
  location: location
}

resource api 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = {
  name: '${prefix}-api'
  location: location
}

resource websites 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = {
  name: '${prefix}-websites'
  location: location
}

resource analyzer 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = {
  name: '${prefix}-analyzer'
  location: location
}

// The platform pulls images and reads the secrets as `starter`, and counts messages as `scaler`.
// No container can use either.
resource starter 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = {
  name: '${prefix}-starter'
  location: location
}

resource scaler 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = {
  name: '${prefix}-scaler'
  location: location
}

var dataUsers = [
  crawler.properties.principalId
  classifier.properties.principalId
  api.properties.principalId
  websites.properties.principalId
  analyzer.properties.principalId
]

module cosmos 'cosmos.bicep' = {
  name: 'cosmos'
  params: { name: name, location: location, allowKeys: allowKeys, users: dataUsers }
}

module queues 'queues.bicep' = {
  name: 'queues'
  params: {
    name: name
    location: location
    allowKeys: allowKeys
    users: dataUsers
    scalerId: scaler.properties.principalId
  }
}

module blobs 'blobs.bicep' = {
  name: 'blobs'
  params: { name: name, location: location, allowKeys: allowKeys, users: dataUsers }
}

resource registry 'Microsoft.ContainerRegistry/registries@2023-07-01' = {
  name: name
  location: location
  sku: { name: 'Basic' }
  properties: { adminUserEnabled: false }
}

resource pullImages 'Microsoft.Authorization/roleAssignments@2022-04-01' = {
  scope: registry
  name: guid(registry.id, starter.id, roles.acrPull)
  properties: {
    principalId: starter.properties.principalId
    principalType: 'ServicePrincipal'
    roleDefinitionId: subscriptionResourceId('Microsoft.Authorization/roleDefinitions', roles.acrPull)
  }
}

resource vault 'Microsoft.KeyVault/vaults@2023-07-01' = {
  name: name
  location: location
  properties: {
    tenantId: tenant().tenantId
    sku: { family: 'A', name: 'standard' }
    enableRbacAuthorization: true
    softDeleteRetentionInDays: 7
  }
}

resource readSecrets 'Microsoft.Authorization/roleAssignments@2022-04-01' = {
  scope: vault
  name: guid(vault.id, starter.id, roles.vaultSecretsUser)
  properties: {
    principalId: starter.properties.principalId
    principalType: 'ServicePrincipal'
    roleDefinitionId: subscriptionResourceId('Microsoft.Authorization/roleDefinitions', roles.vaultSecretsUser)
  }
}

resource setSecrets 'Microsoft.Authorization/roleAssignments@2022-04-01' = {
  scope: vault
  name: guid(vault.id, operatorId, roles.vaultSecretsOfficer)
  properties: {
    principalId: operatorId
    principalType: 'User'
    roleDefinitionId: subscriptionResourceId('Microsoft.Authorization/roleDefinitions', roles.vaultSecretsOfficer)
  }
}

resource logs 'Microsoft.OperationalInsights/workspaces@2023-09-01' = {
  name: name
  location: location
  properties: {
    sku: { name: 'PerGB2018' }
    retentionInDays: 30
    workspaceCapping: { dailyQuotaGb: 1 }
  }
}

resource appEnvironment 'Microsoft.App/managedEnvironments@2024-03-01' = {
  name: name
  location: location
  properties: {
    workloadProfiles: [{ name: 'Consumption', workloadProfileType: 'Consumption' }]
    appLogsConfiguration: {
      destination: 'log-analytics'
      logAnalyticsConfiguration: {
        customerId: logs.properties.customerId
        sharedKey: logs.listKeys().primarySharedKey
      }
    }
  }
}

@description('The name of the registry, the vault and each store.')
output name string = name
