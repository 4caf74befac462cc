package input

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// meant gives the member of a payload for which a key, in lower case and with no separators, is the likely mistake.
//
//nolint:misspell // they are the point
var meant = map[string]string{
	"recipient": "recipients", "recipients": "recipients", "recipents": "recipients", "recepients": "recipients", "reciepients": "recipients",
	"to": "recipients", "userid": "recipients", "userids": "recipients", "users": "recipients",
	"group": "groups", "groups": "groups", "role": "groups", "roles": "groups", "guest": "guests", "guests": "guests",
	"parent": "parents", "parents": "parents", "actor": "actor", "actorid": "actor", "actors": "actor", "data": "data",
	"occurrence": "occurrence", "occurence": "occurrence", "ocurrence": "occurrence", "occurrance": "occurrence",
	"tag": "tag", "tags": "tag", "moved": "moved",
}

var ofEnvelope = map[string]string{"notbefore": "notBefore", "expiresat": "expiresAt", "destination": "destinations", "destinations": "destinations"}

// NearMisses names the keys of a payload that are ignored, but look meant to do something.
func NearMisses(payload []byte) (warnings []string) {
	var members map[string]jsontext.Value
	_ = json.Unmarshal(payload, &members) // what is no object has no keys
	for _, key := range slices.Sorted(maps.Keys(members)) {
		plain := strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(key))
		if name, ok := meant[plain]; ok && name != key {
			warnings = append(warnings, fmt.Sprintf("The payload's key %q is ignored. Did you mean %q?", key, name))
		} else if name, ok := ofEnvelope[plain]; ok {
			warnings = append(warnings, fmt.Sprintf("The payload's key %q is ignored. %q goes beside the payload, not in it.", key, name))
		}
	}
	return warnings
}
