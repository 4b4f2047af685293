package wire

import (
	"encoding/base64"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"claudecode-mcp/internal/text"
)

// DefaultLifetime is that of a cache mark which names none.
const DefaultLifetime = "5m"

// Part is a piece of a message: text or, if MediaType is set, an image or a PDF.
type Part struct {
	Text      string
	MediaType string
	Data      []byte
	// Name is that of an image or a PDF, for errors.
	Name string
	// CacheLifetime, if set, has the API cache the request up to here for so long.
	CacheLifetime string
}

// IsImage tells an image from a PDF or text.
func (p Part) IsImage() bool { return strings.HasPrefix(p.MediaType, "image/") }

// Say sends a user message. It is written piece by piece, so that its megabytes are never copied whole.
func (c *Conn) Say(parts []Part) {
	c.send(func(w io.Writer) {
		// Without client_composed, the CLI would run "/clear" and attach any "@path" in the text.
		fmt.Fprint(w, `{"type":"user","parent_tool_use_id":null,"client_composed":true,"message":{"role":"user","content":[`)
		for i, part := range parts {
			if i > 0 {
				fmt.Fprint(w, ",")
			}
			part.writeTo(w)
		}
		fmt.Fprintln(w, "]}}")
	})
}

// Nudge starts and ends a turn without a request to the API. That makes the CLI send Init.
func (c *Conn) Nudge() {
	c.send(func(w io.Writer) {
		fmt.Fprintln(w, `{"type":"user","parent_tool_use_id":null,"client_composed":true,`+
			`"shouldQuery":false,"message":{"role":"user","content":"-"}}`)
	})
}

func (p Part) writeTo(w io.Writer) {
	if p.MediaType == "" {
		writeText(w, p.Text)
	} else {
		writeMedia(w, p)
	}
	if p.CacheLifetime == DefaultLifetime { // Some gateways refuse a ttl, so the CLI too leaves this one out.
		fmt.Fprint(w, `,"cache_control":{"type":"ephemeral"}`)
	} else if p.CacheLifetime != "" {
		fmt.Fprintf(w, `,"cache_control":{"type":"ephemeral","ttl":%q}`, p.CacheLifetime)
	}
	fmt.Fprint(w, "}")
}

func writeText(w io.Writer, rest string) {
	fmt.Fprint(w, `{"type":"text","text":"`)
	for rest != "" {
		end := min(len(rest), 64<<10)
		for end < len(rest) && !utf8.RuneStart(rest[end]) {
			end++
		}
		quoted, _ := text.JSON(rest[:end]) // A string always encodes.
		_, _ = w.Write(quoted[1 : len(quoted)-1])
		rest = rest[end:]
	}
	fmt.Fprint(w, `"`)
}

func writeMedia(w io.Writer, part Part) {
	kind := "document"
	if part.IsImage() {
		kind = "image"
	}
	fmt.Fprintf(w, `{"type":%q,"source":{"type":"base64","media_type":%q,"data":"`, kind, part.MediaType)
	encoder := base64.NewEncoder(base64.StdEncoding, w)
	_, _ = encoder.Write(part.Data)
	encoder.Close()
	fmt.Fprint(w, `"}`)
}
