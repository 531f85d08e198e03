package ir

// An Edit is one action of a rewrite that is about to be made, as far as a language needs to know of it.
type Edit struct {
	Kind     EditKind
	Node, To *Node
	Stmts    []Stmt
}

// An EditKind says what an [Edit] does.
type EditKind uint8

// The kinds of edit.
const (
	EditFlow       EditKind = iota // adds an edge, or turns a call into other statements
	EditReplace                    // puts Stmts in the place of Node
	EditRemove                     // removes Node
	EditCutEdge                    // removes the edge from Node to To
	EditSplitEdge                  // puts Stmts on that edge
	EditBeforeLoop                 // puts Stmts before the loop whose head is Node
)
