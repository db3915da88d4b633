apiVersion: v2
name: cloud-provider-azure
description: The kubewright lab's stand-in for the chart of the same name. It takes a part of that chart's values.
version: 0.0.0-lab
