package trans

import (
	"transcheck/ir"
	"transcheck/trans/pattern"
)

// A valueTable numbers the values of metavariables, so that equal ones have equal keys. A variable's key is even
// and needs no look-up.
type valueTable struct {
	byHash map[uint64]int32
	others map[any]int32
	trees  []any
	large  map[*ir.Expr]uint64 // see hash
	small  [128]int32          // the keys of the commonest literals, or 0
}

func (t *valueTable) key(value any) int32 {
	switch v := value.(type) {
	case *ir.Expr:
		if v.Op == ir.OpVar && !isPlaceholder(v.Var) {
			return 2 * v.Var.ID
		}
		if v.Op != ir.OpConst || v.Type != ir.IntType || v.Bits >= uint64(len(t.small)) {
			return t.intern(value, t.hash(v))
		}
		if t.small[v.Bits] == 0 {
			t.small[v.Bits] = t.intern(value, hashExpr(v))
		}
		return t.small[v.Bits]
	case *ir.Node:
		return v.ID
	case ir.Stmt:
		return t.intern(value, hashStmt(v))
	}
	if t.others == nil {
		t.others = map[any]int32{}
	}
	key, known := t.others[value]
	if !known {
		key = int32(len(t.others))
		t.others[value] = key
	}
	return key
}

func (t *valueTable) intern(value any, hash uint64) int32 {
	if t.byHash == nil {
		t.byHash = map[uint64]int32{}
	}
	for ; ; hash++ {
		at, known := t.byHash[hash]
		if !known {
			at, t.trees = int32(len(t.trees)), append(t.trees, value)
			t.byHash[hash] = at
		}
		if !known || pattern.Equal(t.trees[at], value) {
			return 2*at + 1
		}
	}
}

func mix(hash, word uint64) uint64 {
	hash = (hash ^ word) * 0x9e3779b97f4a7c15
	return hash ^ hash>>29
}

func mixText(hash uint64, text string) uint64 {
	for _, letter := range []byte(text) {
		hash = mix(hash, uint64(letter))
	}
	return hash
}

func hashExpr(e *ir.Expr) uint64 {
	if e == nil {
		return 0
	}
	hash := hashHead(e)
	for _, arg := range e.Args {
		hash = mix(hash, hashExpr(arg))
	}
	return hash
}

// largeTree is the number of parts from which a valueTable keeps an expression's hash.
const largeTree = 32

// hash is hashExpr, in constant time for a large expression that it has seen, or for a part of one.
func (t *valueTable) hash(e *ir.Expr) uint64 {
	hash, _ := t.hashAndSize(e)
	return hash
}

func (t *valueTable) hashAndSize(e *ir.Expr) (hash uint64, size int) {
	if len(t.large) > 0 && len(e.Args) > 0 {
		if hash, known := t.large[e]; known {
			return hash, largeTree
		}
	}
	hash, size = hashHead(e), 1
	for _, arg := range e.Args {
		part, parts := t.hashAndSize(arg)
		hash = mix(hash, part)
		size += parts
	}
	if size >= largeTree {
		remember(&t.large, e, hash)
	}
	return hash, size
}

// hashHead is the hash of an expression without its operands.
func hashHead(e *ir.Expr) uint64 {
	hash := mix(mix(1, uint64(e.Op)), e.Bits)
	switch e.Op {
	case ir.OpVar:
		hash = mix(hash, uint64(e.Var.ID))
	case ir.OpConst, ir.OpConvert:
		hash = mix(hash, uint64(e.Type.Kind))
	case ir.OpCall, ir.OpFunc:
		hash = mixText(hash, e.Callee.Name)
	case ir.OpMember:
		hash = mixText(hash, e.Field.Name)
	}
	return hash
}

func hashStmt(s ir.Stmt) uint64 {
	return mix(mix(mix(1, uint64(s.Kind)), hashExpr(s.Dst)), hashExpr(s.Src))
}

// domain lists the distinct values of a kind that fn contains.
func (t *valueTable) domain(fn *ir.Func, kind ir.MetaKind) (values []any) {
	if kind == ir.MetaVar {
		for _, v := range fn.Vars {
			values = append(values, v.Ref)
		}
		return values
	}
	seen := map[int32]bool{}
	add := func(value any) {
		if key := t.key(value); !seen[key] {
			seen[key], values = true, append(values, value)
		}
	}
	for n := range fn.All() {
		switch {
		case kind == ir.MetaNode:
			values = append(values, n)
		case kind == ir.MetaStmt && isStatement(n):
			add(n.Stmt)
		default:
			n.Walk(func(e *ir.Expr) {
				if pattern.Suits(kind, e) {
					add(e)
				} else if kind == ir.MetaOp && e.Op.IsBinary() {
					add(e.Op)
				}
			})
		}
	}
	return values
}

func isStatement(n *ir.Node) bool { return n.Kind != ir.Entry && n.Kind != ir.Exit }
