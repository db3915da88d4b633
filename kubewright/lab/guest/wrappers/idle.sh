#!/bin/sh
echo "This is the kubewright lab's stand-in for a sidecar that it lacks. It does nothing."
trap 'exit 0' TERM
sleep inf &
wait
