package trans

import (
	"slices"
	"strings"
)

// A Summary describes a built-in predicate in a line.
type Summary struct {
	Usage   string // its name, with its parameters
	Meaning string
	Page    string // of the manual, which has its whole meaning
}

// Name returns the predicate's name.
func (s Summary) Name() string {
	name, _, _ := strings.Cut(s.Usage, "(")
	return name
}

// Summaries describes each built-in predicate, in the order of the manual.
func Summaries() []Summary { return slices.Clone(summaries) }

const (
	onFormulas    = "docs/formulas.md#predicates"
	onDependences = "docs/dependences.md#the-dep-predicate"
	onAnalyses    = "docs/analyses.md#using-an-analysis-in-a-rule"
	onPatterns    = "docs/patterns.md#predicates"
	onParallel    = "docs/parallel.md#in-rules"
	onStorage     = "docs/storage.md#predicates"
	onLocality    = "docs/locality.md#predicates-for-choose"
)

// A test holds this table to the predicates that exist, and to the manual.
var summaries = []Summary{
	{"entry", "This node is the entry.", onFormulas},
	{"exit", "This node is the exit.", onFormulas},
	{"node(m: node)", "This node is m.", onFormulas},
	{"join", "Several edges lead to this node.", onFormulas},
	{"stmt(pattern)", "The node's statement matches the pattern. A condition is written `if e`.", onFormulas},
	{"def(x: var)", "The node certainly overwrites all of x.", onFormulas},
	{"may_def(x: var)", "The node may change x, or an element of it.", onFormulas},
	{"use(x: var)", "The node may read x, or an element of it.", onFormulas},
	{"trans(e: expr)", "The node cannot change the value of e, nor whether e faults.", onFormulas},
	{"computes(e: expr)", "The node always evaluates e, alone or as a subexpression.", onFormulas},
	{"takes_address(x: var)", "The node contains the address of x, or of a part of it.", onFormulas},
	{"loads", "The node reads through a pointer.", onFormulas},
	{"stores", "The node writes through a pointer.", onFormulas},
	{"call", "The node is a call.", onFormulas},
	{"calls_itself", "The node calls its own function.", onFormulas},
	{"unfolds_within(c: expr)", "The node calls a function of at most c statements, counting those of its callees.", onFormulas},
	{"occurs(x, e: expr)", "The variable or expression x is a subexpression of e.", onFormulas},
	{"safe(e: expr)", "The expression cannot fault.", onFormulas},
	{"leaf(e: expr)", "The expression costs nothing to compute, as a variable or a literal does.", onFormulas},
	{"overflow_undefined(e: expr)", "The expression has signed arithmetic whose overflow is undefined.", onFormulas},
	{"type(e: expr, T)", "The expression has the type T.", onFormulas},
	{"same_type(a, b: expr)", "The two have the same type.", onFormulas},
	{"fresh(x: var)", "Binds x to a new variable for each match.", onFormulas},
	{"dep(h: <, …)", "Some dependence may have those directions at the loops with those heads.", onDependences},
	{"value(x: var, c: expr)", "The analysis `constants` knows that x is c.", onAnalyses},
	{"may_point(p, x: var)", "The analysis `points_to` says that p may point to x.", onAnalyses},
	{"needed(x: var)", "The analysis `needed` has x.", onAnalyses},
	{"within(b: block)", "This node is in the block b.", onPatterns},
	{"range(h: node, i: var, lo, hi, s: expr)", "The loop h is `for i := lo to hi by s`.", onPatterns},
	{"same_value(a, b: expr)", "Two int expressions are equal once their terms are collected.", onPatterns},
	{"projection(outer, inner: node, first, last: expr)", "Over the whole nest, the inner index stays between first and last.", onPatterns},
	{"section(outer, inner: node, first, last: expr)", "For one value of the inner index, the outer one runs from first to last.", onPatterns},
	{"components(h: node, body, parts: block)", "Binds parts to the strongly connected components of the body's dependence graph.", onPatterns},
	{"most_trips(h: node, count: const)", "The loop's range has at most count values, whatever the inputs.", onStorage},
	{"isolated(h: node, e: expr)", "The loop has no event, and no other access conflicts with those to the element e.", onStorage},
	{"anchored(h: node, e: expr)", "The loop assigns no variable that the element e names.", onStorage},
	{"indexed_by(h: node, e: expr, j, k: var)", "The loop assigns no variable that the element e names, but j and k.", onStorage},
	{"read_only(h: node, e: expr)", "The loop reads the element e, and has no store to it.", onStorage},
	{"always_loads(b: block, e: expr)", "Each run of the block reads the element e before it stores to it.", onStorage},
	{"always_stores(b: block, e: expr)", "Each run of the block stores to the element e.", onStorage},
	{"scratch(h: node, e: expr)", "The element e of a local array holds a value only within one iteration.", onStorage},
	{"independent(h: node)", "The iterations of the loop h may run at once, with the clauses that `mark_parallel` gives it.", onParallel},
	{"parallel", "This node is the test of a loop that is marked as parallel.", onParallel},
	{"cache_line(c: expr)", "A cache line has c bytes.", onLocality},
	{"cache_size(c: expr)", "The cache has c bytes.", onLocality},
	{"vector_width(c: expr)", "A vector register has c bytes.", onLocality},
	{"stride(e: expr, h: node, c: expr)", "The element e moves c bytes with each iteration of the loop h.", onLocality},
	{"traffic(inner, h: node, c: expr)", "The loop inner would fetch c bytes an iteration, if h were innermost.", onLocality},
	{"footprint(h: node, c: expr)", "One iteration of the loop accesses c bytes of cache lines.", onLocality},
	{"trips(h: node, c: expr)", "The loop has at most c iterations.", onLocality},
	{"apart(h: node, parts: block)", "One of the parts that `components` gave is the loop h alone.", onLocality},
}
