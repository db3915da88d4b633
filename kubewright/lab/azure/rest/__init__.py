"""The habits of Resource Manager's REST interface that its SDKs rely on."""
