// Command dist fills the folder dist with the archives, the Claude Desktop bundle and their
// checksums. `make dist` gives it the version and the linker's flags.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

var (
	//go:embed manifest.json
	manifest string
	//go:embed launch.sh
	launcher []byte
)

const bundleDir = "dist/stage/bundle"

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 || os.Args[1] == "" {
		log.Fatal("run `make dist` in a git checkout, from which the version is taken")
	}
	if err := build(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func build(version, ldflags string) error {
	if err := os.RemoveAll("dist"); err != nil {
		return err
	}
	// Each package, and the folder that holds its files.
	var packages [][2]string
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, processor := range []string{"amd64", "arm64"} {
			name := fmt.Sprintf("claudecode-mcp_%s_%s_%s", version, system, processor)
			stage := filepath.Join("dist", "stage", name)
			if err := stagePlatform(filepath.Join(stage, name), system, processor, ldflags); err != nil {
				return err
			}
			extension := ".tar.gz"
			if system == "windows" {
				extension = ".zip"
			}
			packages = append(packages, [2]string{name + extension, stage})
		}
	}
	err := errors.Join(
		os.WriteFile(bundleDir+"/manifest.json", []byte(strings.Replace(manifest, "VERSION", version, 1)), 0o644),
		os.WriteFile(bundleDir+"/server/launch.sh", launcher, 0o755))

	var sums []byte
	for _, p := range append(packages, [2]string{"claudecode-mcp_" + version + ".mcpb", bundleDir}) {
		content, packErr := pack(p[0], os.DirFS(p[1]))
		err = errors.Join(err, packErr, os.WriteFile(filepath.Join("dist", p[0]), content, 0o644))
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(content), p[0])
	}
	fmt.Printf("%s", sums)
	return errors.Join(err, os.WriteFile("dist/checksums.txt", sums, 0o644), os.RemoveAll("dist/stage"))
}

// stagePlatform puts the program and the manual in dir, and the program in the bundle too.
func stagePlatform(dir, system, processor, ldflags string) error {
	cmd := exec.Command("go", "build", "-trimpath", "-ldflags", ldflags, "-o", dir+"/", "./cmd/claudecode-mcp")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor)
	cmd.Stderr = os.Stderr
	err := cmd.Run()
	if platform := system + "-" + processor; platform != "windows-arm64" { // There the amd64 program runs.
		err = errors.Join(err, os.CopyFS(filepath.Join(bundleDir, "server", platform), os.DirFS(dir)))
	}
	for _, name := range []string{"README.md", "CHANGELOG.md"} {
		err = errors.Join(err, os.Link(name, filepath.Join(dir, name)))
	}
	return errors.Join(err, os.CopyFS(filepath.Join(dir, "docs"), os.DirFS("docs")))
}

func pack(name string, files fs.FS) ([]byte, error) {
	var out bytes.Buffer
	var err error
	if strings.HasSuffix(name, ".tar.gz") {
		compressed := gzip.NewWriter(&out)
		archive := tar.NewWriter(compressed)
		err = errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
	} else {
		archive := zip.NewWriter(&out)
		err = errors.Join(addFiles(archive, files), archive.Close())
	}
	return out.Bytes(), err
}

// addFiles is AddFS without entries for folders, on which the bundle tool's unpacking fails.
func addFiles(archive *zip.Writer, files fs.FS) error {
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: info.ModTime()}
		header.SetMode(info.Mode())
		content, readErr := fs.ReadFile(files, name)
		w, err := archive.CreateHeader(header)
		if err := errors.Join(err, readErr); err != nil {
			return err
		}
		_, err = w.Write(content)
		return err
	})
}
