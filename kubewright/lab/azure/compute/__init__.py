"""The resource types of Microsoft.Compute."""
