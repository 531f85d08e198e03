package grade

import (
	"archive/zip"
	"bytes"
	"context"
	"debug/elf"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// ErrNotStatic follows the name of a binary that cannot be packed.
var ErrNotStatic = errors.New("is not a static program for x86-64 Linux, which Gradescope runs; build one with\n" +
	"  CGO_ENABLED=0 GOOS=linux GOARCH=amd64 go build -o transcheck-linux ./cmd/transcheck")

var (
	//go:embed gradescope
	scripts embed.FS
	//go:embed starter
	starter embed.FS
)

// Init writes a starter assignment into a folder that is new or empty.
func Init(dir string) error {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return fmt.Errorf("%s is not empty", dir)
	}
	files, err := fs.Sub(starter, "starter")
	if err != nil {
		return err
	}
	return os.CopyFS(dir, files)
}

// Pack returns the zip that Gradescope builds an autograder from: its two scripts, a transcheck, and just the files
// that the assignment reads. The same files give the same bytes.
func (a *Assignment) Pack(ctx context.Context, transcheck string) ([]byte, error) {
	if err := a.prepare(ctx); err != nil { // better now than at the first submission
		return nil, err
	}
	binary, err := os.ReadFile(transcheck)
	if err != nil {
		return nil, err
	}
	if !runsAnywhere(binary) {
		return nil, fmt.Errorf("%s %w", filepath.Base(transcheck), ErrNotStatic)
	}
	p := &packer{}
	p.zip = zip.NewWriter(&p.buffer)
	for _, name := range []string{"setup.sh", "run_autograder"} {
		p.copy(name, 0o755, scripts, "gradescope/"+name)
	}
	p.add("transcheck", 0o755, binary)
	p.add("assignment/assignment.toml", 0o644, a.source.Text)
	for _, name := range slices.Sorted(maps.Keys(a.files.opened)) {
		p.copy("assignment/"+name, 0o644, a.files, name)
	}
	err = errors.Join(p.err, p.zip.Close())
	return p.buffer.Bytes(), err
}

func runsAnywhere(binary []byte) bool {
	file, err := elf.NewFile(bytes.NewReader(binary))
	return err == nil && file.Machine == elf.EM_X86_64 && (file.OSABI == elf.ELFOSABI_NONE || file.OSABI == elf.ELFOSABI_LINUX) &&
		!slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
}

// A packer writes a zip, and keeps its errors.
type packer struct {
	buffer bytes.Buffer
	zip    *zip.Writer
	err    error
}

func (p *packer) copy(name string, mode fs.FileMode, from fs.FS, path string) {
	data, err := fs.ReadFile(from, path)
	p.err = errors.Join(p.err, err)
	p.add(name, mode, data)
}

func (p *packer) add(name string, mode fs.FileMode, data []byte) {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
	header.SetMode(mode)
	file, err := p.zip.CreateHeader(header)
	if err == nil {
		_, err = file.Write(data)
	}
	p.err = errors.Join(p.err, err)
}
