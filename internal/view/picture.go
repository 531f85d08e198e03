// Package view pictures results as DOT, SVG, PNG or an interactive HTML page:
//
//	picture := view.Equivalence(before, after, result)
//	svg, err := picture.Render(ctx, view.SVG)
//
// A picture has panels, each a graph, and scenes, each a way to mark them. A still (DOT, SVG or PNG) shows the first
// scene, and a page (HTML) lets the reader choose.
// What is marked comes from the engine's own values; nothing is decided here.
//
// All but DOT need the program transcheck-draw. Of a large graph only the neighbourhood of the result is drawn.
package view

import "fmt"

// How much a picture shows. Past these it would not be read, and layout takes more than linear time.
const (
	maxNodes  = 60 // of a graph that is shown whole
	nearNodes = 32 // shown of a larger one
	maxPanels = 6  // in a scene
	maxScenes = 40
)

// A Picture is a result that is ready to be rendered.
type Picture struct {
	title  string
	legend []key // of the scenes that set no other
	panels []*panel
	scenes []*scene
	steps  bool // the scenes after the first follow each other in time
}

// A mark sets a node or an edge apart, by its line as well as its colour.
type mark string

const (
	plain mark = ""
	yes   mark = "yes"   // holds, matches, new: blue, with a heavy line
	no    mark = "no"    // fails, refused, gone: orange, with a dashed line
	path  mark = "path"  // on the way that explains: pale, with a heavy line
	faint mark = "faint" // left out, or never reached
)

// A key is an entry of the legend.
type key struct {
	Mark mark   `json:"mark"`
	Text string `json:"text"`
}

// A panel is one graph.
type panel struct {
	id       string
	title    string
	nodes    []*node
	edges    []*edge
	pinned   bool // the nodes have their places
	sideways bool // its edges run from left to right
	listing  []sourceLine
}

type shape uint8

const (
	statement shape = iota
	condition
	terminal
	omission // stands for many nodes
	point
	caption // bare text
)

type node struct {
	id, name, text string
	shape          shape
	cluster        *cluster
	x, y           float64 // in points, in a pinned panel
}

type cluster struct {
	id, title string
	parent    *cluster
	bare      bool // it has no frame
}

type role uint8

const (
	forward role = iota
	back         // drawn upward
	spacer       // unseen; it only keeps one node below another
	overlay      // no part of the graph; seen only in the scenes that mark it
	link         // no part of the graph, and without a direction
)

type edge struct {
	id       string
	from, to *node
	label    string
	role     role
	line     string // DOT's style, if not solid
}

// A scene is one state of a picture. Its maps are keyed by the IDs of nodes and edges. The page's script reads it.
type scene struct {
	Label   string              `json:"label"`
	Caption []string            `json:"caption,omitempty"`
	Legend  []key               `json:"legend"`
	Panels  []string            `json:"panels"`
	Marks   map[string]mark     `json:"marks"`
	Notes   map[string][]string `json:"notes"` // lines within a node
	Why     map[string]reason   `json:"why"`
	Parts   []*part             `json:"parts,omitempty"`
}

// A reason is what a click on a node shows.
type reason struct {
	Lines []string `json:"lines,omitempty"`
	Path  []string `json:"path,omitempty"`
}

func (p *Picture) addPanel(title string) *panel {
	made := &panel{id: fmt.Sprintf("p%d", len(p.panels)), title: title}
	p.panels = append(p.panels, made)
	return made
}

func (p *Picture) addScene(label string, panels ...*panel) *scene {
	made := &scene{
		Label: label, Legend: p.legend,
		Marks: map[string]mark{}, Notes: map[string][]string{}, Why: map[string]reason{},
	}
	for _, shown := range panels {
		made.Panels = append(made.Panels, shown.id)
	}
	p.scenes = append(p.scenes, made)
	return made
}

func (p *panel) addNode(n node) *node {
	n.id = fmt.Sprintf("%sn%d", p.id, len(p.nodes))
	p.nodes = append(p.nodes, &n)
	return &n
}

func (p *panel) addEdge(e edge) *edge {
	e.id = fmt.Sprintf("%se%d", p.id, len(p.edges))
	p.edges = append(p.edges, &e)
	return &e
}
