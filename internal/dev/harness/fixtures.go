package harness

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// write [-repeat=N] [-copies=N] [-size=N] FILE TEXT makes what a txtar cannot hold. TEXT takes Go's
// escapes, and each copy has its number for the % in FILE.
func (s *scenario) write(ts *testscript.TestScript, _ bool, args []string) {
	flags := flag.NewFlagSet("write", flag.ContinueOnError)
	repeat, copies, size := flags.Int("repeat", 1, ""), flags.Int("copies", 1, ""), flags.Int64("size", 0, "")
	ts.Check(flags.Parse(args))
	if flags.NArg() != 2 {
		ts.Fatalf("write takes a file and a text")
	}
	text := flags.Arg(1)
	if !strings.HasPrefix(text, "@") {
		text = unescape(ts, text)
	}
	content := bytes.Repeat([]byte(s.value(ts, text)), *repeat)
	for i := range *copies {
		path := ts.MkAbs(strings.ReplaceAll(unescape(ts, flags.Arg(0)), "%", strconv.Itoa(i)))
		create(ts, path, content)
		if *size > 0 {
			ts.Check(os.Truncate(path, *size))
		}
	}
}

func unescape(ts *testscript.TestScript, text string) string {
	text, err := strconv.Unquote(`"` + strings.ReplaceAll(text, `"`, `\"`) + `"`)
	ts.Check(err)
	return text
}

// fill FILE OLD NEW replaces text in a file.
func (s *scenario) fill(ts *testscript.TestScript, _ bool, args []string) {
	create(ts, ts.MkAbs(args[0]), []byte(strings.ReplaceAll(ts.ReadFile(args[0]), args[1], s.value(ts, args[2]))))
}

// image [-side=N] [-keep=BYTES] [-copies=N] FILE makes a square of noise, as PNG, JPEG or GIF by FILE's name.
func (s *scenario) image(ts *testscript.TestScript, _ bool, args []string) {
	flags := flag.NewFlagSet("image", flag.ContinueOnError)
	side, keep := flags.Int("side", 16, ""), flags.Int("keep", 1<<30, "")
	copies := flags.Int("copies", 1, "")
	ts.Check(flags.Parse(args))
	noise := image.NewGray(image.Rect(0, 0, *side, *side))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix) // It does not fail.
	var encoded bytes.Buffer
	switch strings.ToLower(filepath.Ext(flags.Arg(0))) {
	case ".jpg":
		ts.Check(jpeg.Encode(&encoded, noise, nil))
	case ".gif":
		ts.Check(gif.Encode(&encoded, noise, nil))
	default:
		ts.Check((&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&encoded, noise))
	}
	for i := range *copies {
		create(ts, ts.MkAbs(strings.ReplaceAll(flags.Arg(0), "%", strconv.Itoa(i))), encoded.Bytes()[:min(*keep, encoded.Len())])
	}
}

// commit puts all of the current folder in git, in a new repository on main if there is none.
func (s *scenario) commit(ts *testscript.TestScript, _ bool, _ []string) {
	if _, err := os.Stat(ts.MkAbs(".git")); err != nil {
		ts.Check(ts.Exec("git", "init", "-q", "-b", "main"))
	}
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "commit", "-q", "--allow-empty", "-m", "commit"))
}

func create(ts *testscript.TestScript, path string, content []byte) {
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o700))
	ts.Check(os.WriteFile(path, content, 0o600))
}

// pdf [-pages=N] [-padding=BYTES] [-encrypted] FILE makes a PDF of empty pages.
func (s *scenario) pdf(ts *testscript.TestScript, _ bool, args []string) {
	flags := flag.NewFlagSet("pdf", flag.ContinueOnError)
	pages := flags.Int("pages", 1, "")
	padding := flags.Int("padding", 0, "")
	encrypted := flags.Bool("encrypted", false, "")
	ts.Check(flags.Parse(args))

	objects := []string{"<</Type /Catalog /Pages 2 0 R>>", "", "(" + strings.Repeat("x", *padding) + ")"}
	var kids []string
	for range *pages {
		objects = append(objects, "<</Type /Page /Parent 2 0 R /MediaBox [0 0 9 9]>>")
		kids = append(kids, fmt.Sprint(len(objects), " 0 R"))
	}
	objects[1] = fmt.Sprintf("<</Type /Pages /Count %d /Kids [%s]>>", *pages, strings.Join(kids, " "))
	file := []byte("%PDF-1.4\n")
	table := fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table = fmt.Appendf(table, "%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	trailer := fmt.Sprintf("/Size %d /Root 1 0 R", len(objects)+1)
	if *encrypted {
		trailer += " /Encrypt 3 0 R"
	}
	create(ts, ts.MkAbs(flags.Arg(0)), fmt.Appendf(file, "%strailer\n<<%s>>\nstartxref\n%d\n%%%%EOF\n", table, trailer, len(file)))
}
