package tools

import (
	"encoding/json"
	"testing"
)

func TestDeclarationsAreSmall(t *testing.T) {
	if encoded, err := json.Marshal(Declarations); err != nil || len(encoded) > 1500 {
		t.Errorf("the declarations have %d bytes (%v), and every call pays for them", len(encoded), err)
	}
}
