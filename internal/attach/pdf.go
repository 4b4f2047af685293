package attach

import (
	"bytes"
	"fmt"
	"regexp"

	"github.com/ledongthuc/pdf"

	"claudecode-mcp/internal/fault"
)

// maxPages is the API's limit for the models with the largest context. Others take 100.
const maxPages = 600

// encryptEntry is in the trailer, which is never compressed, of a PDF that is encrypted.
var encryptEntry = regexp.MustCompile(`/Encrypt\s*(?:\d+\s+\d+\s+R|<<)`)

func isPDF(data []byte) bool { return bytes.Contains(data[:min(1024, len(data))], []byte("%PDF-")) }

// checkPDF refuses what the API is known to. It returns the number of pages, or 0 if it cannot tell.
func checkPDF(data []byte) (pages int, err error) {
	if !bytes.Contains(data[len(data)/2:], []byte("%%EOF")) {
		return 0, corrupt("the PDF is cut off")
	}
	encrypted := encryptEntry.Match(data)
	// The reader fails or panics on some files that the API takes. For those, the API decides.
	_ = fault.Catch(func() error {
		reader, err := pdf.NewReader(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return err
		}
		encrypted = !reader.Trailer().Key("Encrypt").IsNull()
		pages = reader.NumPage()
		return nil
	})
	if encrypted {
		return 0, fmt.Errorf("%w: the API takes no encrypted PDF. Save a copy without a password or restrictions", errUnfit)
	}
	if pages > maxPages {
		return 0, fmt.Errorf("%w: it has %d pages, and the API takes %d at most. Save the pages that matter as a new PDF", errUnfit, pages, maxPages)
	}
	return pages, nil
}
