package attach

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
	"io"
	"path/filepath"
	"slices"
	"strings"

	"claudecode-mcp/internal/wire"

	_ "golang.org/x/image/webp" // Registers the decoder.
)

const (
	// maxPixels stays below the size at which the CLI gives up on an image without telling us.
	maxPixels = 100e6
	// maxDecodedPixels takes in a 4K screenshot. Decoding more would cost too much memory.
	maxDecodedPixels = 9e6
)

var errCorrupt = errors.New("it is corrupt")

func isMedia(path string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf"}, strings.ToLower(filepath.Ext(path)))
}

func (g *gatherer) addMedia(name string, file io.Reader, size int64) error {
	var part wire.Part
	if g.budget.media+size <= maxMediaBytes {
		part.Data = make([]byte, size)
		_, err := io.ReadFull(file, part.Data)
		if err != nil {
			return err
		}
		if part.MediaType, err = mediaType(part.Data); err != nil {
			return err
		}
	}
	g.budget.chargeMedia(name, size)
	b := fileBlock(name, nil)
	b.media = part
	g.blocks = append(g.blocks, b)
	return nil
}

// mediaType goes by the content, since a JPEG is often saved as .png. It refuses damaged data,
// which the CLI would swap for a note that the caller never sees.
func mediaType(data []byte) (string, error) {
	corrupt := func(why any) error {
		return fmt.Errorf("%w (%v). Save it again as PNG, JPEG, GIF, WebP or PDF", errCorrupt, why)
	}
	header, format, err := image.DecodeConfig(bytes.NewReader(data))
	pixels := float64(header.Width) * float64(header.Height)
	switch {
	case errors.Is(err, image.ErrFormat) && bytes.Contains(data[:min(1024, len(data))], []byte("%PDF-")):
		if !bytes.Contains(data[len(data)/2:], []byte("%%EOF")) {
			return "", corrupt("the PDF is cut off")
		}
		return "application/pdf", nil
	case err != nil:
		return "", corrupt(err)
	case pixels > maxPixels:
		return "", fmt.Errorf("at %d by %d it has more than %.0f megapixels. Scale it down", header.Width, header.Height, maxPixels/1e6)
	case !intact(format, data):
		return "", corrupt("the image is cut off or damaged")
	case pixels <= maxDecodedPixels && !animatedWebP(data):
		if _, _, err := image.Decode(bytes.NewReader(data)); err != nil {
			return "", corrupt(err)
		}
	}
	return "image/" + format, nil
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
