package view

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"io"
	"os"
	"strings"
	"testing"

	"transcheck/internal/randprog"
	"transcheck/internal/testenv"
	"transcheck/ir"
	"transcheck/ir/text"
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "view")
	if err == nil {
		defer os.RemoveAll(dir)
		err = errors.Join(testenv.BuildDrawProgram(dir), os.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH")))
	}
	if err != nil {
		panic(err)
	}
	m.Run()
}

func parse(t *testing.T, name, source string) *ir.Program {
	t.Helper()
	program, err := text.Parse(&ir.Source{Name: name, Text: []byte(source)})
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func render(t *testing.T, p *Picture, format Format) []byte {
	t.Helper()
	data, err := p.Render(t.Context(), format)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// marked returns the text of each node that has a mark in a scene.
func marked(p *Picture, s *scene, m mark) (texts []string) {
	for _, shown := range p.panelsOf(s) {
		for _, n := range shown.nodes {
			if s.Marks[n.id] == m {
				texts = append(texts, n.text)
			}
		}
	}
	return texts
}

func svgText(t *testing.T, svg []byte) string {
	t.Helper()
	var all strings.Builder
	for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return all.String()
		}
		if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok {
			all.Write(text)
		}
	}
}

// awkward is a name that means something in DOT, XML, HTML and our own template.
const awkward = `"]}\N\&lt;</script><b>{{data}}'é`

func awkwardPicture(t *testing.T) *Picture {
	return comparison(awkward+"\x00\x1b\xff", change{
		Label: awkward, Caption: []string{awkward, ""}, Names: [2]string{awkward, "after"},
		Before: parse(t, awkward, "read a # "+awkward+"\nif a < 1 && a > -1 { write a }"),
		After:  parse(t, "b.ir", "read a"),
	})
}

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	picture := awkwardPicture(t)
	text := svgText(t, render(t, picture, SVG))
	if strings.Count(text, awkward) != 3 || !strings.Contains(text, "if a < 1 && a > -1") {
		t.Errorf("the SVG reads %q", text)
	}
	if _, err := png.Decode(bytes.NewReader(render(t, picture, PNG))); err != nil {
		t.Error(err)
	}
}

func TestGraphvizReadsTheDOTFile(t *testing.T) {
	t.Parallel()
	svg, err := layOut(t.Context(), "svg", [][]byte{render(t, awkwardPicture(t), DOT)})
	if err != nil {
		t.Fatal(err)
	}
	if text := svgText(t, svg); strings.Count(text, awkward) != 3 || !strings.Contains(text, "changed") {
		t.Errorf("it reads %q", text)
	}
}

func TestOnlyDOTWorksWithoutTheDrawProgram(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := FormatOf("out.DOT"); err != nil {
		t.Error(err)
	}
	if _, err := FormatOf("out.svg"); err == nil || !strings.Contains(err.Error(), "go install ./cmd/...") {
		t.Errorf("got %v", err)
	}
}

func TestLargeGraphShowsTheNeighbourhoodOfAChange(t *testing.T) {
	var text strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&text, "write %d\n", i)
	}
	picture := comparison("", change{
		Before: parse(t, "a.ir", text.String()),
		After:  parse(t, "b.ir", strings.Replace(text.String(), "write 3000\n", "", 1)),
	})
	dot := string(render(t, picture, DOT))
	if got := marked(picture, picture.scenes[0], yes); len(got) != 1 || got[0] != "write 3000" {
		t.Errorf("changed: %q", got)
	}
	if strings.Count(dot, "write 3001") != 2 || strings.Count(dot, "nodes from line") != 4 ||
		strings.Count(dot, "write") > 2*nearNodes {
		t.Errorf("got\n%s", dot)
	}
}

// Graphviz is known to crash on some graphs with clusters, so every shape of program goes through it.
func TestEveryShapeOfProgramIsLaidOut(t *testing.T) {
	t.Parallel()
	var graphs [][]byte
	for _, shape := range randprog.Shapes() {
		for seed, size := range []int{12, 30, 45, 300} {
			picture := comparison("", change{
				Before: randprog.Parse(shape.Text(size, uint64(seed))), After: randprog.Parse(shape.Text(size, uint64(seed+1))),
			})
			for _, shown := range picture.panelsOf(picture.scenes[0]) {
				graphs = append(graphs, shown.dot(picture.scenes[0]))
			}
		}
	}
	parts, err := layOut(t.Context(), "parts", graphs)
	if got := bytes.Count(parts, []byte("</svg>")); err != nil || got != len(graphs) {
		t.Errorf("%d of %d graphs: %v", got, len(graphs), err)
	}
}
