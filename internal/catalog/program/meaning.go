package program

import "strings"

// Meaning returns what an operand means where its role has several spellings:
// the branch that a refspec updates, the kind of a Kubernetes resource, a setting, or a file's mode.
func (a Argument) Meaning() string {
	switch a.Role {
	case Refspec:
		destination := a.Text[strings.LastIndexByte(a.Text, ':')+1:]
		return strings.TrimPrefix(strings.TrimPrefix(destination, "+"), "refs/heads/")
	case Resource:
		kind, _, _ := strings.Cut(strings.ToLower(a.Text), "/")
		kind, _, _ = strings.Cut(kind, ".") // A version and a group may follow.
		if aliases := findWord(resourceKinds, kind); aliases != "" {
			kind, _, _ = strings.Cut(aliases, "|")
		}
		return kind
	case Key:
		return strings.ToLower(a.Text)
	case Pattern:
		switch a.Text {
		case "a+rwx", "a=rwx", "ugo+rwx", "ugo=rwx":
			return "777"
		}
		if strings.Trim(a.Text, "01234567") == "" {
			return strings.TrimLeft(a.Text, "0")
		}
		return a.Text
	default:
		return a.Text
	}
}

const resourceKinds = `namespace|namespaces|ns pod|pods|po node|nodes|no service|services|svc
	deployment|deployments|deploy secret|secrets configmap|configmaps|cm
	persistentvolumeclaim|persistentvolumeclaims|pvc persistentvolume|persistentvolumes|pv
	statefulset|statefulsets|sts daemonset|daemonsets|ds replicaset|replicasets|rs ingress|ingresses|ing job|jobs
	cronjob|cronjobs|cj serviceaccount|serviceaccounts|sa customresourcedefinition|customresourcedefinitions|crd|crds
	horizontalpodautoscaler|horizontalpodautoscalers|hpa networkpolicy|networkpolicies|netpol event|events|ev
	storageclass|storageclasses|sc poddisruptionbudget|poddisruptionbudgets|pdb resourcequota|resourcequotas|quota
	replicationcontroller|replicationcontrollers|rc endpoints|ep limitrange|limitranges|limits role|roles
	rolebinding|rolebindings clusterrole|clusterroles clusterrolebinding|clusterrolebindings
	certificatesigningrequest|certificatesigningrequests|csr priorityclass|priorityclasses|pc`
