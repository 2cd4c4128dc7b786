// One service as a container app, with an agent that pushes each replica's metrics.

param service string
param prefix string
param name string
param location string
param image string
param imageTag string
param settings object

@description('For each secret setting, the name of its secret in the vault.')
param vaultNames object

@description('The secret settings that this service gets.')
param needs array
param cores string
param memory string
param minReplicas int
param maxReplicas int
param scaling { queue: string, messagesPerReplica: int, identity: string }?

@description('Who may reach port 8000. If empty, only the environment; if null, no one.')
param allowedRanges array?

resource appEnvironment 'Microsoft.App/managedEnvironments@2024-03-01' existing = {
  name: name
}

resource registry 'Microsoft.ContainerRegistry/registries@2023-07-01' existing = {
  name: name
}

resource vault 'Microsoft.KeyVault/vaults@2023-07-01' existing = {
  name: name
}

resource cosmos 'Microsoft.DocumentDB/databaseAccounts@2024-05-15' existing = {
  name: name
}

resource bus 'Microsoft.ServiceBus/namespaces@2021-11-01' existing = {
  name: name
}

resource storage 'Microsoft.Storage/storageAccounts@2023-05-01' existing = {
  name: name
}

resource identity 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' existing = {
  name: '${prefix}-${service}'
}

resource starter 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' existing = {
  name: '${prefix}-starter'
}

var platformIdentities = scaling == null ? [starter.id] : [starter.id, scaling!.identity]
var agentConfig = replace(loadTextContent('../prometheus/agent.yml'), 'SERVICE_NAME', service)
var variables = union(settings, {
  AZURE_CLIENT_ID: identity.properties.clientId
  PLACESCOUT_BACKEND: 'azure'
  PLACESCOUT_COSMOS_ENDPOINT: cosmos.properties.documentEndpoint
  PLACESCOUT_SERVICEBUS_NAMESPACE: split(split(bus.properties.serviceBusEndpoint, '/')[2], ':')[0]
  PLACESCOUT_BLOB_ENDPOINT: storage.properties.primaryEndpoints.blob
})
var fromVault = filter(items(vaultNames), item => contains(needs, item.key))
var ingress = {
  external: !empty(allowedRanges)
  targetPort: 8000
  ipSecurityRestrictions: map(allowedRanges ?? [], allowed => {
    name: 'visitor-${uniqueString(allowed)}'
    action: 'Allow'
    ipAddressRange: allowed
  })
}
var health = { path: '/healthz', port: 9464 }

resource app 'Microsoft.App/containerApps@2025-01-01' = {
  name: service
  location: location
  identity: {
    type: 'UserAssigned'
    userAssignedIdentities: toObject(concat([identity.id], platformIdentities), id => id, id => {})
  }
  properties: {
    environmentId: appEnvironment.id
    workloadProfileName: 'Consumption'
    configuration: {
      activeRevisionsMode: 'Single'
      identitySettings: [for id in platformIdentities: { identity: id, lifecycle: 'None' }]
      registries: [{ server: registry.properties.loginServer, identity: starter.id }]
      ingress: allowedRanges == null ? null : ingress
      secrets: concat(
        map(fromVault, item => {
          name: item.value
          keyVaultUrl: '${vault.properties.vaultUri}secrets/${item.value}'
          identity: starter.id
        }),
        // A secret volume is the one way to mount a file without a file share.
        [{ name: 'agent', value: agentConfig }]
      )
    }
    template: {
      terminationGracePeriodSeconds: 20
      containers: [
        {
          name: service
          image: '${registry.properties.loginServer}/placescout-${image}:${imageTag}'
          args: ['placescout', 'run', service]
          resources: { cpu: json(cores), memory: memory }
          env: concat(
            map(items(variables), item => { name: item.key, value: string(item.value) }),
            map(fromVault, item => { name: item.key, secretRef: item.value })
          )
          // Not /readyz: that fails while Google rejects the key, which no restart mends.
          probes: [
            { type: 'Startup', httpGet: health, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 10 }
            { type: 'Liveness', httpGet: health, periodSeconds: 30, timeoutSeconds: 10, failureThreshold: 5 }
          ]
        }
        {
          name: 'agent'
          image: '${registry.properties.loginServer}/prom/prometheus:v3.5.1'
          args: ['--agent', '--config.file=/config/agent.yml', '--web.listen-address=127.0.0.1:9090']
          resources: { cpu: json('0.1'), memory: '0.25Gi' }
          // A changed secret alone starts no new revision.
          env: [{ name: 'CONFIG_HASH', value: uniqueString(agentConfig) }]
          volumeMounts: [{ volumeName: 'agent', mountPath: '/config' }]
        }
      ]
      volumes: [{ name: 'agent', storageType: 'Secret', secrets: [{ secretRef: 'agent', path: 'agent.yml' }] }]
      scale: {
        minReplicas: minReplicas
        maxReplicas: maxReplicas
        rules: scaling == null
          ? []
          : [
              {
                name: 'queue-length'
                custom: {
                  type: 'azure-servicebus'
                  identity: scaling!.identity
                  metadata: {
                    namespace: bus.name
                    queueName: scaling!.queue
                    messageCount: string(scaling!.messagesPerReplica)
                  }
                }
              }
            ]
      }
    }
  }
}
