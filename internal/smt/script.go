package smt

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"transcheck/ctl/graph"
)

// A script is a query as SMT-LIB 2 commands. An abstract one takes floats for integers of which nothing is known,
// and leaves the costly functions uninterpreted. It has every model that the exact one has, and more.
type script struct {
	text     strings.Builder
	abstract bool
	integers bool // it is abstract, but keeps the costly functions of integers
	lossy    bool // it differs from the exact script
	symbols  map[string]string
	names    map[*Term]string
}

func newScript(q Query, precision Precision) *script {
	s := &script{
		abstract: precision == Abstract || precision == Integers, integers: precision == Integers,
		symbols: map[string]string{}, names: map[*Term]string{},
	}
	var lets, claims strings.Builder
	depth := 0
	for _, x := range s.reached(append([]*Term{q.Formula}, q.Values...)) {
		if x.hasFact() {
			s.names[x] = s.names[x.args[0]]
			if s.asserts(x) {
				claims.WriteString(" " + s.names[x.args[1]])
			}
			continue
		}
		s.names[x] = s.expression(x)
		if len(x.args) > 0 {
			name := "t" + strconv.Itoa(depth)
			lets.WriteString(" (let ((" + name + " " + s.names[x] + "))\n")
			s.names[x] = name
			depth++
		}
	}
	for i, x := range q.Values {
		fmt.Fprintf(&s.text, "(declare-fun v%d () %s)\n", i, s.sort(x.Sort))
		fmt.Fprintf(&claims, " (= v%d %s)", i, s.names[x])
	}
	fmt.Fprintf(&s.text, "(assert\n%s (and true %s%s)%s)\n",
		lets.String(), s.names[q.Formula], claims.String(), strings.Repeat(")", depth))
	return s
}

func (s *script) asserts(x *Term) bool { return x.form == withFact || s.interprets(x) }

func (s *script) interprets(x *Term) bool {
	return !s.abstract || s.integers && !x.isFloat() && !slices.ContainsFunc(x.args, (*Term).isFloat)
}

func (x *Term) isFloat() bool { return x.Sort == Float || x.Sort == F32 }

// reached returns the terms that the script needs, each after its operands.
func (s *script) reached(roots []*Term) (terms []*Term) {
	operands := func(x *Term) []*Term {
		if x.form == withExact && !s.interprets(x) {
			return x.args[:1]
		}
		return x.args
	}
	graph.Walk(operands, func(x *Term) bool {
		if _, seen := s.names[x]; seen {
			return false
		}
		s.names[x] = ""
		terms = append(terms, x)
		s.lossy = s.lossy || (x.form == costly || x.form == withExact || x.isFloat()) && !s.interprets(x)
		return true
	}, roots...)
	slices.SortFunc(terms, byID)
	return terms
}

func (s *script) sort(sort Sort) string {
	if s.abstract && (sort == Float || sort == F32) {
		sort = Int
	}
	return [...]string{"Bool", "Int", "Float64", "Float32", "(Array Int Int)", "(Array Int (Array Int Int))"}[sort]
}

func (s *script) expression(x *Term) string {
	text := x.op
	switch {
	case x.form == literal:
		return s.literal(x)
	case x.form == costly && s.interprets(x):
		for i, arg := range x.args {
			text = strings.ReplaceAll(text, "$"+strconv.Itoa(i), s.names[arg])
		}
		return text
	case x.form != builtin:
		text = s.symbol(x)
	}
	if len(x.args) == 0 {
		return text
	}
	b := append([]byte{'('}, text...)
	for _, arg := range x.args {
		b = append(append(b, ' '), s.names[arg]...)
	}
	return string(append(b, ')'))
}

func (s *script) literal(x *Term) string {
	switch {
	case x.Sort == Bool:
		return strconv.FormatBool(x.number.Sign() != 0)
	case x.Sort == Float && !s.abstract:
		return fmt.Sprintf("((_ to_fp 11 53) #x%016x)", x.number.Uint64())
	case x.Sort == F32 && !s.abstract:
		return fmt.Sprintf("((_ to_fp 8 24) #x%08x)", math.Float32bits(float32(math.Float64frombits(x.number.Uint64()))))
	case x.number.Sign() < 0:
		return "(- " + x.op[1:] + ")"
	}
	return x.op
}

// symbol declares the function that x applies, the first time. Only the letters and digits of a user's name
// reach the solver, and a number keeps it apart from all others.
func (s *script) symbol(x *Term) string {
	key := []byte{byte(x.form), byte(x.Sort)}
	for _, arg := range x.args {
		key = append(key, byte(arg.Sort))
	}
	key = append(append(key, 0xff), x.op...)
	if name := s.symbols[string(key)]; name != "" {
		return name
	}
	words := strings.FieldsFunc(x.op, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
	})
	name := "$" + strings.Join(words, ".") + "!" + strconv.Itoa(len(s.symbols))
	sorts := make([]string, len(x.args))
	for i, arg := range x.args {
		sorts[i] = s.sort(arg.Sort)
	}
	s.symbols[string(key)] = name
	s.text.WriteString("(declare-fun " + name + " (" + strings.Join(sorts, " ") + ") " + s.sort(x.Sort) + ")\n")
	return name
}

// Script returns a file that any solver can run: the exact query, under a comment.
func (q Query) Script(comment string) []byte {
	lines := strings.FieldsFunc(comment, func(r rune) bool { return r < ' ' })
	return []byte("; " + strings.Join(lines, "\n; ") + "\n(set-logic ALL)\n" +
		newScript(q, q.Precision).text.String() + "(check-sat)\n")
}
