package view

import (
	"bytes"
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"
	"unicode"

	"transcheck/ir"
)

// Graphviz knows the widths of Courier without the font, so a layout is the same on every machine.
const defaults = `  graph [fontname=Courier, fontsize=12, labelloc=t, labeljust=l, ranksep=0.22, nodesep=0.3, newrank=true]
  node [fontname=Courier, fontsize=12, shape=box, height=0.3, margin="0.08,0.03", color="#555555"]
  edge [fontname=Courier, fontsize=10, arrowsize=0.7, color="#555555", fontcolor="#555555"]
`

// The longest texts, in characters.
const (
	nodeWidth    = 56
	captionWidth = 100
)

// An ink is how a mark looks. Blue and orange stay apart for every common kind of colour blindness. page/page.css
// has the same.
type ink struct {
	fill, stroke string
	width        float64
	line         string
}

var inks = map[mark]ink{
	plain: {"#ffffff", "#555555", 1, "solid"},
	yes:   {"#cfe5fa", "#0b5cad", 2.2, "solid"},
	no:    {"#ffd9b0", "#b34a00", 2.2, "dashed"},
	path:  {"#fff4d1", "#b34a00", 2.2, "solid"},
	faint: {"#f3f3f3", "#999999", 1, "dotted"},
}

// A dotWriter writes panels as they are in a scene.
type dotWriter struct {
	bytes.Buffer
	scene *scene
}

func (w *dotWriter) printf(format string, args ...any) { fmt.Fprintf(w, format, args...) }

// dot returns the still as one DOT file. Its panels are clusters of one graph; one with pinned nodes needs another
// layout program, and follows as a graph of its own.
func (p *Picture) dot() []byte {
	w := &dotWriter{scene: p.scenes[0]}
	w.printf("digraph transcheck {\n%s  label=%s\n", defaults, p.heading())
	panels := p.panelsOf(w.scene)
	for _, shown := range panels {
		if !shown.pinned {
			w.cluster(shown)
		}
	}
	legend, marked := p.legendPanel()
	w.scene = marked
	w.cluster(legend)
	w.printf("}\n")
	for _, shown := range panels {
		if shown.pinned {
			w.Write(shown.dot(p.scenes[0]))
		}
	}
	return w.Bytes()
}

func (p *Picture) panelsOf(s *scene) []*panel {
	return slices.DeleteFunc(slices.Clone(p.panels), func(each *panel) bool { return !slices.Contains(s.Panels, each.id) })
}

// heading returns a label with the still's title and caption.
func (p *Picture) heading() string {
	var rows []string
	for _, line := range wrap(p.title, captionWidth*6/7) {
		rows = append(rows, `<FONT POINT-SIZE="14"><B>`+escape(line)+`</B></FONT>`)
	}
	for _, text := range p.scenes[0].Caption {
		for _, line := range wrap(text, captionWidth) {
			rows = append(rows, escape(line))
		}
	}
	return table(rows, 2)
}

// legendPanel returns a node for each key that the still needs, and the scene that marks them.
func (p *Picture) legendPanel() (*panel, *scene) {
	legend, marked := &panel{id: "legend"}, &scene{Marks: map[string]mark{}}
	used := slices.Collect(maps.Values(p.scenes[0].Marks))
	for _, k := range p.scenes[0].Legend {
		if slices.Contains(used, k.Mark) {
			marked.Marks[legend.addNode(node{text: k.Text}).id] = k.Mark
		}
	}
	return legend, marked
}

// dot returns a panel as a graph of its own.
func (p *panel) dot(s *scene) []byte {
	w := &dotWriter{scene: s}
	w.printf("digraph %s {\n%s  id=%[1]s\n", p.id, defaults)
	if p.sideways {
		w.printf("  rankdir=LR; ranksep=0.5; nodesep=0.12\n")
	}
	if p.pinned {
		w.printf("  layout=neato; inputscale=72; splines=true; esep=\"+2\"\n")
	}
	w.contents(p)
	w.printf("}\n")
	return w.Bytes()
}

func (w *dotWriter) cluster(p *panel) {
	w.printf("  subgraph cluster_%s {\n  peripheries=0; label=\"\"\n", p.id)
	w.contents(p)
	w.printf("  }\n")
}

func (w *dotWriter) contents(p *panel) {
	if p.title != "" {
		w.printf("  label=<<B>%s</B>>\n", escape(shorten(p.title, nodeWidth)))
	}
	var open []*cluster
	for _, n := range p.nodes {
		open = w.enter(open, n.cluster)
		w.node(n, p.pinned)
	}
	w.enter(open, nil)
	for _, e := range p.edges {
		w.edge(e)
	}
}

// enter closes and opens subgraphs, so that c is the innermost that is open. DOT lets one be opened again.
func (w *dotWriter) enter(open []*cluster, c *cluster) []*cluster {
	var nest []*cluster
	for ; c != nil; c = c.parent {
		nest = slices.Insert(nest, 0, c)
	}
	kept := 0
	for kept < min(len(open), len(nest)) && open[kept] == nest[kept] {
		kept++
	}
	w.WriteString(strings.Repeat("  }\n", len(open)-kept))
	for depth := kept; depth < len(nest); depth++ {
		w.printf("  subgraph cluster_%[1]s { id=%[1]s; ", nest[depth].id)
		if title := escape(shorten(nest[depth].title, nodeWidth)); nest[depth].bare {
			w.printf("label=<<B>%s</B>>; peripheries=0\n", title)
		} else {
			w.printf(`label=<%s>; fontsize=10; fontcolor="#666666"; peripheries=1; style="rounded,filled"; `, title)
			w.printf("color=\"#bbbbbb\"; fillcolor=%q\n", [...]string{"#f6f6f6", "#ececec"}[depth%2])
		}
	}
	return nest
}

func (w *dotWriter) node(n *node, pinned bool) {
	m := w.scene.Marks[n.id]
	if n.shape == omission && m == plain {
		m = faint
	}
	look := inks[m]
	style := "filled"
	more := ""
	switch n.shape {
	case condition, terminal:
		style += ",rounded"
	case point:
		more = ", shape=circle, fixedsize=true, width=0.14, height=0.14"
	case caption:
		style, more = "solid", ", shape=plain"
	}
	if pinned {
		more += fmt.Sprintf(`, pos="%g,%g!"`, n.x, n.y)
	}
	w.printf("  %[1]s [id=%[1]s, label=%s, style=\"%s,%s\", fillcolor=%q, color=%q, penwidth=%g%s]\n",
		n.id, w.label(n), style, look.line, look.fill, look.stroke, look.width, more)
}

func (w *dotWriter) label(n *node) string {
	if n.shape == point {
		return `" "` // go-graphviz takes an empty label for none, and would write the node's name
	}
	first := escape(shorten(n.text, nodeWidth))
	if n.name != "" {
		first = `<FONT COLOR="#666666">` + escape(n.name) + ` </FONT>` + first
	}
	rows := []string{first}
	for _, note := range w.scene.Notes[n.id] {
		rows = append(rows, `<FONT POINT-SIZE="11"><I>`+escape(shorten(note, nodeWidth))+`</I></FONT>`)
	}
	return table(rows, 1)
}

func (w *dotWriter) edge(e *edge) {
	m, marked := w.scene.Marks[e.id]
	if e.role == overlay && !marked {
		return
	}
	from := e.from
	to := e.to
	more := ""
	switch e.role {
	case back:
		from, to = to, from
		more = ", dir=back"
	case spacer:
		more = ", style=invis, weight=8"
	case link:
		more = ", constraint=false, dir=none"
	case overlay:
		more = ", constraint=false, class=overlay"
	case forward:
		if e.label != ir.Else.String() {
			more = ", weight=8"
		}
	}
	if e.line != "" {
		more += ", style=" + e.line
	}
	if e.label != "" {
		var rows []string
		for row := range strings.SplitSeq(e.label, "\n") {
			rows = append(rows, "&#160;"+escape(shorten(row, nodeWidth)))
		}
		more += ", label=" + table(rows, 0)
	}
	if look := inks[m]; m != plain {
		more += fmt.Sprintf(", color=%[1]q, fontcolor=%[1]q, penwidth=%g", look.stroke, look.width)
	}
	w.printf("  %s -> %s [id=%s%s]\n", from.id, to.id, e.id, more)
}

// table returns a label whose rows are flush left.
func table(rows []string, padding int) string {
	const cell = `<TR><TD ALIGN="LEFT">`
	return fmt.Sprintf(`<<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="%d">%s%s</TD></TR></TABLE>>`,
		padding, cell, strings.Join(rows, `</TD></TR>`+cell))
}

// escape makes text stay text in an HTML-like label, where Graphviz also expands \N and the like, and refuses an
// element that is empty.
func escape(text string) string {
	if text == "" {
		return " "
	}
	printable := strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, text)
	return strings.ReplaceAll(html.EscapeString(printable), `\`, `\\`)
}

func shorten(text string, width int) string {
	if runes := []rune(text); len(runes) > width {
		return string(runes[:width-1]) + "…"
	}
	return text
}

// wrap breaks a text into a few lines, at spaces where it can.
func wrap(text string, width int) []string {
	const mostLines = 4
	var lines []string
	rest := []rune(shorten(text, width*(mostLines-1)))
	for len(rest) > width {
		cut := width
		for cut > width/2 && rest[cut] != ' ' {
			cut--
		}
		lines, rest = append(lines, string(rest[:cut])), slices.Concat([]rune("   "), rest[cut:])
	}
	return append(lines, string(rest))
}
