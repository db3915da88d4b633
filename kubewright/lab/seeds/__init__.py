"""What others than kubewright put into the lab's Azure: a company's own resources, and those that Kubernetes makes."""
