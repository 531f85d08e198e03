package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"transcheck/internal/port"
	"transcheck/internal/safefile"
	"transcheck/ir"
)

type portCmd struct {
	Files  []string `arg:"" optional:"" name:"file" help:"C files with inline assembly, and .s files."`
	Write  bool     `short:"w" help:"Write each C file back, and for NAME.s write NAME.c."`
	Diff   bool     `help:"Print a unified diff in place of the text."`
	Rules  []string `sep:"none" placeholder:"FILE" help:"A .trans file of further idioms, tried first."`
	Proto  []string `sep:"none" placeholder:"DECLARATION" help:"The C prototype of a function that a .s file defines or calls."`
	Header []string `sep:"none" placeholder:"FILE" help:"A header with such prototypes, which the result includes."`
	Idioms bool     `help:"Print the standard idioms."`
	jsonFlag
}

func (*portCmd) Help() string {
	return `Rewrites GNU inline assembly to C that GCC and Clang compile for any 64-bit little-endian machine, and
turns each function of a .s file into a C function. What it cannot translate stays as it is and is listed, and the
exit status is then 1.

Examples:

	transcheck port --diff atomic.h
	transcheck port -w src/*.c src/*.h
	transcheck port sum.s --proto 'uint64_t sum(const uint64_t *p, size_t n)'`
}

type portedFile struct {
	File  string      `json:"file"`
	Items []port.Item `json:"items"`
	Text  string      `json:"text"`
}

func (c *portCmd) Run(s *session) error {
	switch {
	case c.Idioms:
		s.out.Write(port.IdiomSource())
		return nil
	case len(c.Files) == 0:
		return errors.New("expected a file to translate")
	case len(c.Files) > 1 && !c.Write && !c.Diff && !c.JSON:
		return errors.New("several files need -w, --diff or --json")
	}
	var porter port.Porter
	for _, path := range c.Rules {
		rules, err := port.LoadIdioms(path)
		if err != nil {
			return err
		}
		porter.Idioms = append(porter.Idioms, rules)
	}
	var files []portedFile
	var verdict error
	for _, path := range c.Files {
		result, err := c.portFile(s, &porter, path)
		if err != nil {
			return err
		}
		for i, it := range result.Items {
			result.Items[i].Reason += remedyHints[it.Remedy]
		}
		files = append(files, portedFile{path, append([]port.Item{}, result.Items...), string(result.Text)})
		if !result.Complete() {
			verdict = exitNo
		}
	}
	if c.JSON {
		return cmp.Or(s.printJSON(map[string]any{"files": files}), verdict)
	}
	reportPorted(s, files)
	return verdict
}

func (c *portCmd) portFile(s *session, porter *port.Porter, path string) (result *port.Result, err error) {
	old, err := readRaw(path)
	if err != nil {
		return nil, err
	}
	if ext := filepath.Ext(path); !strings.EqualFold(ext, ".s") {
		result, err = porter.Inline(s.ctx, old)
	} else if result, err = c.portAssembly(s, porter, old); err == nil {
		path = strings.TrimSuffix(path, ext) + ".c"
		old, err = os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			err = nil
		} else if c.Write && err == nil && !bytes.HasPrefix(old, []byte(port.GeneratedMark)) {
			err = fmt.Errorf("%s exists and is no translation, so it is not written", path)
		}
	}
	switch {
	case err != nil || result.Text == nil:
		return result, err
	case c.JSON:
	case c.Diff:
		s.out.Write(unifiedDiff(path, old, result.Text))
	case !c.Write:
		s.out.Write(result.Text)
	}
	if c.Write && !bytes.Equal(old, result.Text) {
		err = safefile.WriteBack(path, result.Text, func(now []byte) bool { return bytes.Equal(now, old) })
	}
	return result, err
}

func (c *portCmd) portAssembly(s *session, porter *port.Porter, src []byte) (*port.Result, error) {
	var declarations, includes strings.Builder
	for _, path := range c.Header {
		text, err := readRaw(path)
		if err != nil {
			return nil, err
		}
		if strings.ContainsAny(filepath.Base(path), "\"\n") {
			return nil, fmt.Errorf("a file named %q cannot be included in C", path)
		}
		fmt.Fprintf(&declarations, "%s\n", text)
		fmt.Fprintf(&includes, "#include \"%s\"\n", filepath.Base(path))
	}
	for _, proto := range c.Proto {
		line := strings.TrimRight(proto, "; ") + ";\n"
		declarations.WriteString(line)
		includes.WriteString(line)
	}
	return porter.Assembly(s.ctx, src, declarations.String(), includes.String())
}

// readRaw reads a file's bytes as they are, since they are to be written back.
func readRaw(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > ir.MaxFileSize {
		return nil, fmt.Errorf("%s:1:1: the file is larger than %d MB", path, ir.MaxFileSize>>20)
	}
	text, err := os.ReadFile(path)
	fail := func(at int, cause string) error {
		return (&ir.Source{Name: path, Text: text[:at]}).Errorf(ir.Pos(at+1), "%s", cause)
	}
	if at := bytes.IndexByte(text, 0); at >= 0 {
		return nil, fail(at, "a NUL byte: the file is binary or UTF-16")
	}
	if at := bytes.IndexByte(text, '\r'); at >= 0 && !bytes.Contains(text, []byte("\n")) {
		return nil, fail(at, "lines end in a carriage return alone; save the file with LF or CRLF")
	}
	return text, err
}

func reportPorted(s *session, files []portedFile) {
	counts := map[port.Status]int{}
	for _, file := range files {
		for _, it := range file.Items {
			counts[it.Status]++
			if it.Status == port.Machine || it.Status == port.NotCovered {
				s.notef("%s:%d: not translated: %s", file.File, it.Line, it.Reason)
			}
		}
	}
	s.notef("%d translated, %d with no portable meaning, %d not covered",
		counts[port.Translated], counts[port.Machine], counts[port.NotCovered])
}
