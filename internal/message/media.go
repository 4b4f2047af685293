package message

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	_ "image/gif"  // Registers the decoder.
	_ "image/jpeg" // Registers the decoder.
	_ "image/png"  // Registers the decoder.
	"os"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/claude/wire"
	"claudecode-mcp/internal/message/excerpt"
	"claudecode-mcp/internal/message/omit"

	_ "golang.org/x/image/webp" // Registers the decoder.
)

const (
	// maxPixels stays below the size at which the CLI gives up on an image without telling us.
	maxPixels = 100e6
	// maxDecodedPixels takes in a 4K screenshot. Decoding more would cost too much memory.
	maxDecodedPixels = 9e6
)

var errUnfit = errors.New("it cannot be sent")

func corrupt(why any) error {
	return fmt.Errorf("%w: it is corrupt (%v). Save it again as PNG, JPEG, GIF, WebP or PDF", errUnfit, why)
}

func (g *gatherer) addMedia(place access.Place) error {
	info, err := os.Stat(place.Real)
	if err != nil {
		return err
	}
	size := info.Size()
	if size > g.budget.mediaLeft() {
		g.budget.chargeMedia(place.Name, size)
		return nil
	}
	data, err := place.Bytes(size)
	if err != nil {
		return err
	}
	mediaType, err := inspect(data)
	if err != nil {
		return err
	}
	g.budget.chargeMedia(place.Name, size)
	b := fileBlock(place.Name, nil)
	b.media = wire.Part{MediaType: mediaType, Data: data, Name: omit.Label(place.Name)}
	g.addBlock(place, excerpt.Range{}, b)
	return nil
}

// inspect goes by the content, since a JPEG is often saved as .png. It refuses a damaged image, which
// the CLI would swap for a note that the caller never sees. A PDF is mostly for the API to judge.
func inspect(data []byte) (mediaType string, err error) {
	header, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err == nil {
		return "image/" + format, checkImage(data, header, format)
	}
	if !bytes.Contains(data[:min(1024, len(data))], []byte("%PDF-")) {
		return "", corrupt(err)
	}
	if !bytes.Contains(data[len(data)/2:], []byte("%%EOF")) {
		return "", corrupt("the PDF is cut off")
	}
	return "application/pdf", nil
}

func checkImage(data []byte, header image.Config, format string) error {
	pixels := float64(header.Width) * float64(header.Height)
	if pixels > maxPixels {
		return fmt.Errorf("%w: at %d by %d it has more than %.0f megapixels. Scale it down",
			errUnfit, header.Width, header.Height, maxPixels/1e6)
	}
	if !intact(format, data) {
		return corrupt("the image is cut off or damaged")
	}
	if pixels > maxDecodedPixels || animatedWebP(data) {
		return nil
	}
	if _, _, err := image.Decode(bytes.NewReader(data)); err != nil {
		return corrupt(err)
	}
	return nil
}

// intact makes the checks that need no decoding.
func intact(format string, data []byte) bool {
	switch format {
	case "png":
		for rest := data[8:]; len(rest) >= 12; {
			end := 8 + int64(binary.BigEndian.Uint32(rest))
			if end+4 > int64(len(rest)) || crc32.ChecksumIEEE(rest[4:end]) != binary.BigEndian.Uint32(rest[end:]) {
				return false
			}
			if string(rest[4:8]) == "IEND" {
				return true
			}
			rest = rest[end+4:]
		}
		return false
	case "jpeg":
		// Skip the segments before the scan: a thumbnail among them has an end mark of its own.
		rest := data[2:]
		for len(rest) >= 4 && rest[0] == 0xff && rest[1] != 0xda && rest[1] != 0xff {
			rest = rest[min(len(rest), 2+int(binary.BigEndian.Uint16(rest[2:]))):]
		}
		return bytes.Contains(rest, []byte{0xff, 0xd9})
	case "webp":
		return 8+int64(binary.LittleEndian.Uint32(data[4:])) <= int64(len(data))
	}
	return bytes.HasSuffix(bytes.TrimRight(data, "\x00\r\n"), []byte("\x00;"))
}

// animatedWebP is valid, but beyond the decoder.
func animatedWebP(data []byte) bool {
	return len(data) > 20 && string(data[8:16]) == "WEBPVP8X" && data[20]&2 != 0
}
