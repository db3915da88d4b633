name: two-regions
runtime: python
