name: workload-identity
runtime: python
