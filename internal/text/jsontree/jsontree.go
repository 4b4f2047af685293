// Package jsontree reaches into JSON that is edited in place, and so keeps its order and spelling.
package jsontree

import (
	"slices"

	"github.com/tailscale/hujson"
)

// Name is a member's key.
func Name(member hujson.ObjectMember) string {
	name, _ := member.Name.Value.(hujson.Literal) // A name is always a string.
	return name.String()
}

// Get returns the last member of this name, which is the one that counts, or nil.
func Get(object *hujson.Object, name string) *hujson.Value {
	for i, member := range slices.Backward(object.Members) {
		if Name(member) == name {
			return &object.Members[i].Value
		}
	}
	return nil
}
