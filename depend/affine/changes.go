package affine

import (
	"math"
	"slices"
	"sort"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/loopnest"
)

// changes lists, for each variable, the nodes that may change it, by their positions in the forest's order. So the
// last change before a node is one binary search. The lists follow edits without a new pass over the function.
type changes struct {
	forest   *loopnest.Forest
	stmts    []ir.Stmt // by position, as they were when they were listed
	aliases  *effects.Aliases
	byVar    []positions
	cells    positions        // stands for all that a pointer may lead to, globals and addressed variables included
	memory   *ir.Var          // the variable whose list is cells
	reshaped map[*ir.Var]bool // the arrays that some declaration gives other extents than their type has

	// Shorter lists than cells, made on demand (load.go).
	watches   map[*ir.Var]*watch
	standIns  map[string]*ir.Var
	watchWork int

	// moved has the nodes whose place in the graph the forest no longer knows, with their statements.
	moved map[*ir.Node]ir.Stmt
	// stale has the variables that a moved node may change, or could before. Outside all loops, their lists are wrong.
	stale map[*ir.Var]bool
}

func newChanges(forest *loopnest.Forest) *changes {
	c := &changes{forest: forest, stmts: make([]ir.Stmt, len(forest.Root.Nodes)), reshaped: map[*ir.Var]bool{}}
	c.aliases = effects.NewAliases(forest.Func)
	c.memory = newStandIn()
	for at, n := range forest.Root.Nodes {
		c.stmts[at] = n.Stmt
		c.aliases.Count(n.Stmt, 1)
	}
	c.listAll()
	return c
}

func (c *changes) listAll() {
	c.byVar, c.cells = make([]positions, len(c.forest.Func.Vars)), nil
	c.forgetWatches()
	for at := range c.stmts {
		c.list(at, (*positions).add)
	}
}

func (c *changes) forgetWatches() {
	if c.watches == nil || len(c.watches)+len(c.standIns) > 0 {
		c.watches, c.standIns = map[*ir.Var]*watch{}, map[string]*ir.Var{}
	}
}

// of returns the list for a variable or a stand-in.
func (c *changes) of(v *ir.Var) *positions {
	switch {
	case !isStandIn(v) && !c.aliases.Exposed(v):
		c.byVar = append(c.byVar, make([]positions, max(0, int(v.ID)+1-len(c.byVar)))...)
		return &c.byVar[v.ID]
	case c.watches[v] != nil, !isStandIn(v) && c.watch(v, effects.Whole(v, effects.Read)):
		return &c.watches[v].changes
	}
	return &c.cells
}

// list applies edit, which adds or removes, to the list of each variable that the statement at a position may change.
func (c *changes) list(at int, edit func(*positions, int32)) {
	s := c.stmts[at]
	effects.EachChanged(s, func(v *ir.Var) {
		if !c.aliases.Exposed(v) {
			edit(c.of(v), int32(at))
		}
	})
	if c.aliases.ChangesCells(s) {
		edit(&c.cells, int32(at))
	}
	for _, w := range c.watches {
		if c.mayAlter(s, w.read) {
			edit(&w.changes, int32(at))
		}
	}
	c.noteShape(s)
}

func (c *changes) noteShape(s ir.Stmt) {
	if s.Kind == ir.Declare && !slices.EqualFunc(s.Src.Args, s.Dst.Type.Extents(), (*ir.Expr).Equal) {
		c.reshaped[s.Dst.Var] = true
	}
}

// update takes note of the new statement of n.
func (c *changes) update(n *ir.Node) {
	old, isMoved := c.moved[n]
	at := c.forest.Place(n)
	switch {
	case isMoved:
		c.moved[n] = n.Stmt
		c.markStale(n.Stmt)
		c.noteShape(n.Stmt)
	case at < 0:
		return
	default:
		c.list(at, (*positions).remove)
		old = c.stmts[at]
		c.stmts[at] = n.Stmt
	}
	gained := c.takesNewAddress(n.Stmt)
	grew := c.aliases.Count(n.Stmt, 1)
	if shrank := c.aliases.Count(old, -1); grew || shrank {
		c.forgetWatches()
	}
	if gained || c.takesNewAddress(old) {
		c.listAll()
		if c.stale != nil { // a moved node may now change a cell
			c.stale[c.memory] = true
		}
	} else if !isMoved {
		c.list(at, (*positions).add)
	}
}

// move takes n out of the lists.
func (c *changes) move(n *ir.Node) {
	if c.isMoved(n) {
		return
	}
	if c.moved == nil {
		c.moved, c.stale = map[*ir.Node]ir.Stmt{}, map[*ir.Var]bool{}
	}
	var old ir.Stmt
	if at := c.forest.Place(n); at >= 0 {
		c.list(at, (*positions).remove)
		old = c.stmts[at]
		c.stmts[at] = ir.Stmt{}
	}
	c.moved[n] = old
	c.markStale(old)
}

func (c *changes) isMoved(n *ir.Node) bool {
	_, is := c.moved[n]
	return is
}

func (c *changes) markStale(s ir.Stmt) {
	effects.EachChanged(s, func(v *ir.Var) { c.stale[v] = true })
	if c.aliases.ChangesCells(s) {
		c.stale[c.memory] = true
	}
}

func (c *changes) isStale(v *ir.Var) bool {
	if c.stale == nil {
		return false
	}
	if w := c.watches[v]; w != nil && w.read.Var != nil {
		v = w.read.Var
	}
	return c.stale[v] || c.stale[c.memory] && (isStandIn(v) || c.aliases.Exposed(v))
}

// mayChange reports whether s may change a variable or a stand-in.
func (c *changes) mayChange(s ir.Stmt, v *ir.Var) bool {
	switch w := c.watches[v]; {
	case w != nil:
		return c.mayAlter(s, w.read)
	case isStandIn(v):
		return c.aliases.ChangesCells(s)
	}
	return c.aliases.MayDef(s, v)
}

// takesNewAddress reports whether s takes the address of a variable that is not counted as addressed.
func (c *changes) takesNewAddress(s ir.Stmt) bool {
	for access := range effects.Accesses(s) {
		if access.Mode == effects.Address && access.Var != nil && !c.aliases.Exposed(access.Var) {
			return true
		}
	}
	return false
}

// positions is a sorted set, in chunks so that an edit moves few of its members.
type positions [][]int32

const chunkSize = 256

// find returns where the first member that is at least p stands, or else the end of the last chunk.
func (s positions) find(p int32) (chunk, at int) {
	chunk = sort.Search(len(s)-1, func(k int) bool { return s[k][len(s[k])-1] >= p })
	at, _ = slices.BinarySearch(s[chunk], p)
	return chunk, at
}

// around returns the last member before p, or -1, and the first from p on, or a number past every position.
func (s positions) around(p int) (before, from int) {
	before, from = -1, math.MaxInt32
	if len(s) == 0 {
		return before, from
	}
	chunk, at := s.find(int32(p))
	if at < len(s[chunk]) {
		from = int(s[chunk][at])
	}
	if at > 0 {
		before = int(s[chunk][at-1])
	} else if chunk > 0 {
		before = int(s[chunk-1][len(s[chunk-1])-1])
	}
	return before, from
}

func (s *positions) add(p int32) {
	if len(*s) == 0 {
		*s = positions{{p}}
		return
	}
	chunk, at := s.find(p)
	members := (*s)[chunk]
	if at < len(members) && members[at] == p {
		return
	}
	members = slices.Insert(members, at, p)
	(*s)[chunk] = members
	if len(members) > chunkSize {
		(*s)[chunk] = members[:chunkSize/2]
		*s = slices.Insert(*s, chunk+1, slices.Clone(members[chunkSize/2:]))
	}
}

func (s *positions) remove(p int32) {
	if _, from := s.around(int(p)); from != int(p) {
		return
	}
	chunk, at := s.find(p)
	(*s)[chunk] = slices.Delete((*s)[chunk], at, at+1)
	if len((*s)[chunk]) == 0 {
		*s = slices.Delete(*s, chunk, chunk+1)
	}
}
