// Blob Storage, closed to the public.

@minLength(3)
param name string
param location string
param allowKeys bool

@description('Each principal that reads and writes blobs.')
param users array

var role = loadJsonContent('roles.json').blobDataContributor
var containerNames = ['photos', 'regions', 'reports', 'raw-pages', 'leases']
var grants = flatten(map(range(0, length(containerNames)), index => map(users, user => { index: index, user: user })))

resource account 'Microsoft.Storage/storageAccounts@2023-05-01' = {
  name: name
  location: location
  kind: 'StorageV2'
  sku: { name: 'Standard_LRS' }
  properties: {
    allowBlobPublicAccess: false
    allowSharedKeyAccess: allowKeys
    minimumTlsVersion: 'TLS1_2'
    supportsHttpsTrafficOnly: true
  }
}

resource service 'Microsoft.Storage/storageAccounts/blobServices@2023-05-01' existing = {
  parent: account
  name: 'default'
}

resource containers 'Microsoft.Storage/storageAccounts/blobServices/containers@2023-05-01' = [
  for containerName in containerNames: {
    parent: service
    name: containerName
  }
]

resource access 'Microsoft.Authorization/roleAssignments@2022-04-01' = [
  for grant in grants: {
    scope: containers[grant.index]
    name: guid(account.id, containerNames[grant.index], grant.user, role)
    properties: {
      principalId: grant.user
      principalType: 'ServicePrincipal'
      roleDefinitionId: subscriptionResourceId('Microsoft.Authorization/roleDefinitions', role)
    }
  }
]
