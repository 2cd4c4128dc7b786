// Service Bus. Basic is enough: consumers are idempotent, so nothing needs duplicate detection.

param name string
param location string
param allowKeys bool

@description('Each principal that sends and receives. Each service can list and requeue dead letters.')
param users array

@description('The principal as which KEDA reads the length of each queue.')
param scalerId string

var roles = loadJsonContent('roles.json')
var queueNames = ['places', 'classified-images', 'websites']
var queueProperties = {
  lockDuration: 'PT1M'
  defaultMessageTimeToLive: 'P14D'
  // Above the worker's own limit of 8, so that it is the worker that marks a photo as failed.
  maxDeliveryCount: 10
}
var senders = map(users, user => { user: user, role: roles.serviceBusDataSender })
var receivers = map(users, user => { user: user, role: roles.serviceBusDataReceiver })
// A queue's length is management data, for which Data Owner is the one role known to be enough.
var scaler = { user: scalerId, role: roles.serviceBusDataOwner }
var grants = flatten(map(
  range(0, length(queueNames)),
  index => map(concat(senders, receivers, [scaler]), grant => { index: index, grant: grant })
))

resource bus 'Microsoft.ServiceBus/namespaces@2021-11-01' = {
  name: name
  location: location
  sku: { name: 'Basic', tier: 'Basic' }
  properties: { disableLocalAuth: !allowKeys }
}

resource queues 'Microsoft.ServiceBus/namespaces/queues@2021-11-01' = [
  for queueName in queueNames: {
    parent: bus
    name: queueName
    properties: queueProperties
  }
]

resource access 'Microsoft.Authorization/roleAssignments@2022-04-01' = [
  for each in grants: {
    scope: queues[each.index]
    name: guid(resourceId('Microsoft.ServiceBus/namespaces/queues', name, queueNames[each.index]), each.grant.user, each.grant.role)
    properties: {
      principalId: each.grant.user
      principalType: 'ServicePrincipal'
      roleDefinitionId: subscriptionResourceId('Microsoft.Authorization/roleDefinitions', each.grant.role)
    }
  }
]
