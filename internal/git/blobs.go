package git

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"

	"claudecode-mcp/internal/proc"
)

// maxSkippedBytes is the most of an unwanted blob that is read to reach the next. Past that, a new
// process is quicker.
const maxSkippedBytes = 4 << 20

// blobReader is one `git cat-file` that serves all blobs of a Repo.
type blobReader struct {
	mu      sync.Mutex
	process *proc.Process
	output  *bufio.Reader
}

// Blob returns a function that hands the content of a blob to read, which need not take all of it.
// The caller must Close the Repo.
func (r *Repo) Blob(ctx context.Context, id string) func(read func(io.Reader) error) error {
	return func(read func(io.Reader) error) error {
		b := r.blobs
		b.mu.Lock()
		defer b.mu.Unlock()
		size, err := r.askForBlob(ctx, id)
		if err != nil {
			return err
		}
		content := &io.LimitedReader{R: b.output, N: size}
		readErr := read(content)
		if content.N > maxSkippedBytes {
			b.stop()
			return readErr
		}
		if _, err := b.output.Discard(int(content.N) + len("\n")); err != nil {
			return cmp.Or(context.Cause(ctx), r.failure("cat-file", b.stop()))
		}
		return readErr
	}
}

func (r *Repo) askForBlob(ctx context.Context, id string) (size int64, err error) {
	b := r.blobs
	if b.process == nil {
		b.process, err = r.start(ctx, []string{"cat-file", "--batch"})
		if err != nil {
			return 0, err
		}
		b.output = bufio.NewReaderSize(b.process.Stdout, 64<<10)
	}
	fmt.Fprintln(b.process.Stdin, id)
	header, _ := b.output.ReadString('\n') // If git has gone, its exit tells why.
	if header == id+" missing\n" {
		return 0, ErrMissingObject
	}
	if _, err := fmt.Sscanf(header, id+" blob %d", &size); err != nil {
		return 0, cmp.Or(context.Cause(ctx), r.failure("cat-file", b.stop()))
	}
	return size, nil
}

func (b *blobReader) stop() proc.Exit {
	process := b.process
	b.process = nil
	process.Stdin.Close() // An idle process then exits by itself, which is quicker than a stop.
	if _, err := b.output.Peek(1); err == nil {
		process.Stop(0)
	}
	return process.Wait()
}
