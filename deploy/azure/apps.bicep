// The running services. It needs foundation.bicep, the images in the registry and the secrets in the vault.

@description('As given to foundation.bicep.')
@minLength(3)
@maxLength(10)
param prefix string = 'placescout'

param location string = resourceGroup().location

@description('The tag of placescout-crawler, -classifier and -websites in the registry.')
param imageTag string

@description('Further settings of all services, such as {"PLACESCOUT_QUERY": "Pizza"}. No secrets.')
param settings object = {}

@description('For each secret setting, the name of its secret in the vault.')
param vaultNames object = { GOOGLE_PLACES_API_KEY: 'google-places-api-key' }

@description('The address ranges that may reach the site, such as ["0.0.0.0/0"] for all. If empty, it is internal.')
param siteAllowedRanges array = []

@description('The most classifiers that run at once.')
@minValue(1)
@maxValue(30)
param maxClassifiers int = 3

@description('Where pages are posted. If empty, alerts reach no one.')
@secure()
param alertWebhookUrl string = ''

@description('The address ranges that may reach Grafana, such as ["203.0.113.7/32"]. If empty, it is internal.')
param grafanaAllowedRanges array = []

var name = '${prefix}${uniqueString(resourceGroup().id)}'

module monitoring 'monitoring.bicep' = {
  name: 'monitoring'
  params: {
    prefix: prefix
    name: name
    location: location
    alertWebhookUrl: alertWebhookUrl
    grafanaAllowedRanges: grafanaAllowedRanges
  }
}

resource scaler 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' existing = {
  name: '${prefix}-scaler'
}

resource appEnvironment 'Microsoft.App/managedEnvironments@2024-03-01' existing = {
  name: name
}

// Container Apps takes only certain sums for a replica, and its agent adds 0.1 cores and 0.25 GiB.
var small = { cores: '0.4', memory: '0.75Gi' }
var large = { cores: '0.9', memory: '1.75Gi' }
var google = 'GOOGLE_PLACES_API_KEY'
var always = [
  { name: 'crawler', image: 'crawler', size: small, least: 1, most: 1, queue: '', needs: [google] }
  {
    name: 'classifier'
    image: 'classifier'
    size: large
    least: 0
    most: maxClassifiers
    queue: 'places'
    needs: [google, 'AZURE_VISION_KEY']
  }
  { name: 'websites', image: 'websites', size: large, least: 0, most: 2, queue: 'websites', needs: [] }
  { name: 'api', image: 'crawler', size: small, least: 0, most: 2, queue: '', needs: [google, 'PLACESCOUT_ADMIN_TOKEN'] }
]
// It stays up, because trial runs and sweeps send no message that could wake it.
var analyzer = {
  name: 'analyzer'
  image: 'crawler'
  size: small
  least: 1
  most: 1
  queue: ''
  needs: ['PLACESCOUT_LLM_API_KEY']
}
var services = contains(settings, 'PLACESCOUT_LLM_BASE_URL') ? concat(always, [analyzer]) : always
var siteUrl = 'https://api.${empty(siteAllowedRanges) ? 'internal.' : ''}${appEnvironment.properties.defaultDomain}'

module apps 'service.bicep' = [
  for service in services: {
    name: service.name
    params: {
      service: service.name
      prefix: prefix
      name: name
      location: location
      image: service.image
      imageTag: imageTag
      settings: union({ PLACESCOUT_HOST: '0.0.0.0', PLACESCOUT_PUBLIC_URL: siteUrl }, settings)
      vaultNames: vaultNames
      needs: service.needs
      cores: service.size.cores
      memory: service.size.memory
      minReplicas: service.least
      maxReplicas: service.most
      scaling: empty(service.queue) ? null : { queue: service.queue, messagesPerReplica: 500, identity: scaler.id }
      allowedRanges: service.name == 'api' ? siteAllowedRanges : null
    }
  }
]

output siteUrl string = siteUrl
output grafanaUrl string = monitoring.outputs.grafanaUrl
