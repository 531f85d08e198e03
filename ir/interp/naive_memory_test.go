package interp_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"transcheck/internal/randprog"
	"transcheck/ir"
	"transcheck/ir/interp"
)

// The naive memory keeps every byte of every object, each in a structure of its own. It writes a random program while
// it executes it, so it knows what that must print.

type naiveByte struct {
	value byte
	set   bool
	class ir.Class
}

type naiveObject struct {
	name           string // of a *u8 to its start
	bytes          []naiveByte
	declared       *ir.Type // the type of its elements, unless it is allocated
	readOnly, dead bool
}

type naiveMemory struct {
	rng           *rand.Rand
	objects       []*naiveObject
	globals, body strings.Builder
	output        []string
}

var storedTypes = strings.Fields("u8 i8 i16 u16 int32 u32 f32 int64 u64 float")

func choose[T any](rng *rand.Rand, items ...T) T { return items[rng.IntN(len(items))] }

func bytesOf(t *ir.Type) int {
	size, _ := t.Size()
	return int(size)
}

func (m *naiveMemory) addObject() {
	name, t := fmt.Sprint("o", len(m.objects)), ir.BasicNamed(choose(m.rng, storedTypes...))
	count, set := choose(m.rng, 1, 3, 9, 700), m.rng.IntN(2) == 0
	o := &naiveObject{name: name, bytes: make([]naiveByte, count*bytesOf(t)), declared: t}
	switch m.rng.IntN(4) {
	case 0:
		o.readOnly = m.rng.IntN(4) == 0
		set = true
		fmt.Fprintf(&m.globals, "%s v%s: [%d]%s\n", map[bool]string{true: "const", false: "global"}[o.readOnly], name, count, t)
	case 1:
		fmt.Fprintf(&m.body, "var v%s: [%d]%s %s\n", name, count, t, map[bool]string{false: "unset"}[set])
	default:
		o.declared = nil
		fmt.Fprintf(&m.body, "v%s := %s%d)\n", name, map[bool]string{true: "calloc(1, ", false: "malloc("}[set], len(o.bytes))
	}
	for i := range o.bytes {
		o.bytes[i].set = set
	}
	if o.declared != nil {
		fmt.Fprintf(&m.body, "%s := &v%[1]s[0] as *u8\n", name)
	} else {
		fmt.Fprintf(&m.body, "%s := v%[1]s as *u8\n", name)
	}
	m.objects = append(m.objects, o)
}

// stretch picks bytes of an object, mostly near its ends. They are nil if they are not all there.
func (m *naiveMemory) stretch(size, align int) (o *naiveObject, at int, bytes []naiveByte) {
	o = choose(m.rng, m.objects...)
	at = choose(m.rng, 0, 0, len(o.bytes)/2, len(o.bytes)-size)/align*align + align*(m.rng.IntN(3)-1)
	if m.rng.IntN(10) == 0 {
		at++
	}
	if !o.dead && at >= 0 && at+size <= len(o.bytes) && at%align == 0 {
		bytes = o.bytes[at : at+size]
	}
	return o, at, bytes
}

// scalar picks a place. Its bytes are nil if C does not allow an access of its type there.
func (m *naiveMemory) scalar() (o *naiveObject, t *ir.Type, text string, bytes []naiveByte) {
	t = ir.BasicNamed(choose(m.rng, storedTypes...))
	size := bytesOf(t)
	o, at, bytes := m.stretch(size, size)
	text = fmt.Sprintf("*(&%s[%d] as *%s)", o.name, at, t)
	if at%size == 0 && m.rng.IntN(2) == 0 {
		text = fmt.Sprintf("(%s as *%s)[%d]", o.name, t, at/size)
	}
	if o.declared != nil && t.Class() != ir.Bytes && t.Class() != o.declared.Class() {
		bytes = nil
	}
	return o, t, text, bytes
}

// Each operation returns its statement, and what executes it; nil if it goes wrong.

func (m *naiveMemory) store() (string, func()) {
	o, t, place, bytes := m.scalar()
	n := int64(m.rng.IntN(60000) - 30000)
	bits := map[ir.Kind]uint64{ir.Float: math.Float64bits(float64(n)), ir.F32: uint64(math.Float32bits(float32(n)))}[t.Kind]
	if t.IsInteger() {
		bits = uint64(n)
	}
	statement := fmt.Sprintf("%s := %s(%d)", place, t, n)
	if bytes == nil || o.readOnly {
		return statement, nil
	}
	return statement, func() {
		for i := range bytes {
			bytes[i] = naiveByte{byte(bits >> (8 * i)), true, t.Class()}
		}
	}
}

func (m *naiveMemory) load() (string, func()) {
	_, t, place, bytes := m.scalar()
	var bits uint64
	for i, b := range bytes {
		if !b.set || b.class != ir.Bytes && t.Class() != ir.Bytes && b.class != t.Class() {
			return "write " + place, nil
		}
		bits |= uint64(b.value) << (8 * i)
	}
	if bytes == nil {
		return "write " + place, nil
	}
	if t.Kind == ir.F32 {
		bits = math.Float64bits(float64(math.Float32frombits(uint32(bits))))
	} else if spare := 64 - 8*len(bytes); !t.IsUnsigned() {
		bits = uint64(int64(bits<<spare) >> spare)
	}
	return "write " + place, func() { m.output = append(m.output, interp.Value{Type: t, Bits: bits}.String()) }
}

func (m *naiveMemory) fillOrMove() (string, func()) {
	size := choose(m.rng, 1, 3, 8, 20, 600)
	target, to, bytes := m.stretch(size, 1)
	source, from, copied := m.stretch(size, 1)
	statement := fmt.Sprintf("memmove(&%s[%d], &%s[%d], %d)", target.name, to, source.name, from, size)
	if m.rng.IntN(2) == 0 {
		copied = make([]naiveByte, size)
		for i := range copied {
			copied[i] = naiveByte{value: byte(size), set: true}
		}
		statement = fmt.Sprintf("memset(&%s[%d], %d, %[3]d)", target.name, to, size)
	}
	if bytes == nil || copied == nil || target.readOnly {
		return statement, nil
	}
	return statement, func() {
		copy(bytes, copied)
		for i := range bytes {
			bytes[i].class = ir.Bytes
		}
	}
}

func (m *naiveMemory) free() (string, func()) {
	o := choose(m.rng, m.objects...)
	if o.dead || o.declared != nil {
		return "free_(" + o.name + ")", nil
	}
	return "free_(" + o.name + ")", func() { o.dead = true; m.addObject() }
}

// program returns so many statements that go right, and then one that goes wrong.
func (m *naiveMemory) program(length int) string {
	for range 4 {
		m.addObject()
	}
	for length >= 0 {
		operation := choose(m.rng, m.store, m.store, m.load, m.load, m.load, m.fillOrMove)
		if m.rng.IntN(100) == 0 {
			operation = m.free
		}
		if statement, execute := operation(); (execute == nil) == (length == 0) {
			m.body.WriteString(statement + "\n")
			length--
			if execute != nil {
				execute()
			}
		}
	}
	const library = "func malloc -> *void library\nfunc calloc -> *void library\nfunc free_ library\n" +
		"func memset -> *void library\nfunc memmove -> *void library\n"
	return m.globals.String() + library + "func main() {\n" + m.body.String() + "}"
}

func TestMemoryIsAsTheNaiveModelHasIt(t *testing.T) {
	for seed := range uint64(600) {
		model := &naiveMemory{rng: rand.New(rand.NewPCG(seed, 13))}
		text := model.program(50)
		prog := randprog.Parse(text)
		main, options := prog.Funcs[0], interp.Options{}
		var evaluated []string
		if seed%2 == 0 {
			options.Observe = func(s *interp.State) {
				if s.Node.Kind != ir.Write {
					return
				}
				if v, ok := s.Eval(s.Node.Src); ok {
					evaluated = append(evaluated, v.String())
				}
			}
		}
		in := &interp.Input{Func: main.Signature}
		result := interp.Compile(prog).Run(t.Context(), in, options)
		want := fmt.Sprint(model.output)
		if got := fmt.Sprint(outcomeOf(in, result).Output); got != want || seed%2 == 0 && fmt.Sprint(evaluated) != want {
			t.Fatalf("%s\nprints %s\nevaluates %s\nnot %s\n%s", text, got, evaluated, want, result.Cause)
		}
		copiesUnsetByte := strings.HasSuffix(result.Cause, "the byte is read before it is set")
		if result.Status != interp.Fault && !copiesUnsetByte || result.Node.Succ[0] != main.Exit {
			t.Fatalf("%s\nends as %s at %v: %s", text, result.Status, result.Node, result.Cause)
		}
	}
}
