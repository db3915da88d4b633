{
 "apiVersion": "audit.k8s.io/v1",
 "kind": "Policy",
 "omitStages": [
  "RequestReceived"
 ],
 "omitManagedFields": true,
 "rules": [
  {
   "level": "Metadata",
   "resources": [
    {
     "group": "",
     "resources": [
      "secrets"
     ]
    }
   ]
  },
  {
   "level": "None",
   "nonResourceURLs": [
    "/healthz*",
    "/livez*",
    "/readyz*",
    "/version",
    "/api*",
    "/openapi*"
   ]
  },
  {
   "level": "None",
   "verbs": [
    "get",
    "update"
   ],
   "resources": [
    {
     "group": "coordination.k8s.io",
     "resources": [
      "leases"
     ]
    }
   ]
  },
  {
   "level": "None",
   "verbs": [
    "get",
    "list",
    "watch"
   ],
   "userGroups": [
    "system:nodes",
    "system:serviceaccounts:kube-system"
   ]
  },
  {
   "level": "None",
   "verbs": [
    "get",
    "list",
    "watch"
   ],
   "users": [
    "system:apiserver",
    "system:kube-controller-manager",
    "system:kube-scheduler"
   ]
  },
  {
   "level": "Request",
   "verbs": [
    "create",
    "update",
    "patch"
   ],
   "resources": [
    {
     "group": "rbac.authorization.k8s.io"
    }
   ]
  },
  {
   "level": "Metadata"
  }
 ]
}
