package harness

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func request(t *testing.T, body string) APIRequest {
	t.Helper()
	r := APIRequest{Body: []byte(body)}
	if err := json.Unmarshal(r.Body, &r); err != nil {
		t.Fatal(err)
	}
	return r
}

func withBlocks(blocks ...string) string {
	return `{"model":"claude-haiku","messages":[{"role":"user","content":[` + strings.Join(blocks, ",") + `]}]}`
}

func marked(text, ttl string) string {
	return fmt.Sprintf(`{"type":"text","text":%q,"cache_control":{"type":"ephemeral","ttl":%q}}`, text, ttl)
}

func TestTheStandInRefusesWhatTheAPIDoes(t *testing.T) {
	tool := func(schema string) string { return `{"tools":[{"name":"a","input_schema":` + schema + `}]}` }
	media := func(kind, data string) string {
		return fmt.Sprintf(`{"type":%q,"source":{"data":%q}}`, kind, base64.StdEncoding.EncodeToString([]byte(data)))
	}
	short := marked("a", "5m")
	for body, want := range map[string]string{
		tool(`{"type":"object","properties":{"a":{"properties":{"a b":{"pattern":"(?=x)"}}}}}`): "",
		tool(`{"type":"array"}`):                                    "Input should be 'object'",
		tool(`{"type":"object","anyOf":[{}]}`):                      "does not support oneOf, allOf, or anyOf",
		tool(`{"type":"object","properties":{"a":{"items":[{}]}}}`): "must match JSON Schema draft 2020-12",
		tool(`{"type":"object","properties":{"a b":{}}}`):           "Property keys should match pattern",

		withBlocks(marked("a", "1h"), short, short, short):                       "",
		withBlocks(short, short, short, short, short):                            "A maximum of 4 blocks",
		withBlocks(short, marked("a", "1h")):                                     "must not come after",
		withBlocks(marked("", "5m")):                                             "must be non-empty",
		withBlocks(marked(" \n", "5m")):                                          "non-whitespace",
		withBlocks(media("image", "x")):                                          "Could not process image",
		withBlocks(strings.Repeat(media("image", "x")+",", 101) + short):         "101 images > 100",
		withBlocks(media("document", "/Encrypt")):                                "password protected",
		withBlocks(media("document", strings.Repeat("/Type /Page ", 101))):       "A maximum of 100 PDF pages",
		withBlocks(`{"type":"text","text":"` + strings.Repeat("a", 32e6) + `"}`): "exceeds the maximum size",
	} {
		got := ""
		if refusal := request(t, body).refusal(); refusal != nil {
			got = refusal.Message
		}
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%.200s: got %q, want %q", body, got, want)
		}
	}
}

func TestTheStandInBillsAsTheAPIDoes(t *testing.T) {
	// With its role, each of these has 2,000 tokens.
	a, b := strings.Repeat("a", 7996), strings.Repeat("b", 7996)
	plain := func(text string) string { return fmt.Sprintf(`{"type":"text","text":%q}`, text) }
	c := cache{}
	for _, step := range []struct {
		blocks []string
		want   float64
	}{
		{[]string{marked(a, "5m"), plain(b)}, 2000*1.25 + 2000},
		{[]string{marked(a, "5m"), plain(a)}, 2000*0.1 + 2000},
		{[]string{plain(a), marked(b, "1h")}, 2000*0.1 + 2000*2}, // It looks back.
		{[]string{plain(a), plain(b)}, 4000},                     // No mark, no cache.
		{[]string{plain(b), marked(a, "5m")}, 4000 * 1.25},
		{[]string{marked("tiny", "5m")}, 2},
	} {
		prefixes := request(t, withBlocks(step.blocks...)).prefixes()
		if got := c.bill(prefixes).Cost(); got != step.want {
			t.Errorf("%.40q: got %v, want %v", step.blocks, got, step.want)
		}
		c.write(prefixes)
	}
}
