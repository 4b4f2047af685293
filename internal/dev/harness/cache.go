package harness

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"
)

// The API's published rules for its cache.
const (
	lookBack        = 20
	minCachedTokens = 1024
	readPrice       = 0.1
	bytesPerToken   = 4
	// mediaTokens is what an image of the largest size costs.
	mediaTokens = 1600
)

var (
	writePrices = map[string]float64{"5m": 1.25, "1h": 2}
	lifetimes   = map[string]time.Duration{"5m": 5 * time.Minute, "1h": time.Hour}
)

type mark struct {
	TTL string `json:"ttl"`
}

func (m mark) lifetime() string { return cmp.Or(m.TTL, "5m") }

// piece is a tool or a block: what a mark can stand on.
type piece struct {
	content string
	tokens  int
	mark    *mark
}

// pieces are in the cache's order: tools, then system prompt, then messages.
func (r APIRequest) pieces() []piece {
	var all []piece
	for _, tool := range r.Tools {
		content := fmt.Sprint(tool.Name, tool.Description, string(tool.Schema))
		all = append(all, piece{content, len(content) / bytesPerToken, tool.Mark})
	}
	add := func(role string, blocks content) {
		for _, block := range blocks {
			text := fmt.Sprint(role, block.Text, block.ToolID, string(block.Input), block.Content.String())
			tokens := len(text) / bytesPerToken
			if block.Source.Data != nil {
				text = fmt.Sprintf("%x", sha256.Sum256(block.Source.Data))
				tokens = mediaTokens
			}
			all = append(all, piece{text, tokens, block.Mark})
		}
	}
	add("system", r.System)
	for _, message := range r.Messages {
		add(message.Role, message.Content)
	}
	return all
}

// Bill is the input of a request in tokens, of which a token is taken for four bytes.
type Bill struct {
	Plain int
	Read  int
	// Written is by lifetime.
	Written map[string]int
}

// Cost is in tokens at the base price.
func (b Bill) Cost() float64 {
	cost := float64(b.Plain) + readPrice*float64(b.Read)
	for lifetime, tokens := range b.Written {
		cost += writePrices[lifetime] * float64(tokens)
	}
	return cost
}

// prefix is a request up to and including one piece.
type prefix struct {
	key    [sha256.Size]byte
	tokens int
	mark   *mark
}

func (r APIRequest) prefixes() []prefix {
	var all []prefix
	last := prefix{key: sha256.Sum256([]byte(r.Model))}
	for _, piece := range r.pieces() {
		last = prefix{sha256.Sum256(append(last.key[:], piece.content...)), last.tokens + piece.tokens, piece.mark}
		all = append(all, last)
	}
	return all
}

// cache maps each entry to the time at which it ends.
type cache map[[sha256.Size]byte]time.Time

// bill reads the longest entry that a mark can find, and writes from there to the last mark.
func (c cache) bill(prefixes []prefix) Bill {
	bill := Bill{Written: map[string]int{}}
	for i, p := range prefixes {
		isMarked := func(p prefix) bool { return p.mark != nil }
		inReach := slices.ContainsFunc(prefixes[i:min(len(prefixes), i+lookBack+1)], isMarked)
		if inReach && c[p.key].After(time.Now()) {
			bill.Read = p.tokens
		}
	}
	covered := bill.Read
	for _, p := range prefixes {
		if p.mark != nil && p.tokens > covered && p.tokens >= minCachedTokens {
			bill.Written[p.mark.lifetime()] += p.tokens - covered
			covered = p.tokens
		}
	}
	bill.Plain = prefixes[len(prefixes)-1].tokens - covered
	return bill
}

// write makes and renews the entries of a request whose response begins.
func (c cache) write(prefixes []prefix) {
	for _, p := range prefixes {
		if p.mark != nil && p.tokens >= minCachedTokens {
			c[p.key] = time.Now().Add(lifetimes[p.mark.lifetime()])
		}
	}
}
