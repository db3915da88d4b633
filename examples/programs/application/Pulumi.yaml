name: application
runtime: python
