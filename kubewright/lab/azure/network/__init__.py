"""The resource types of Microsoft.Network."""
