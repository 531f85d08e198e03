package randprog

import (
	"fmt"
	"strings"
)

// memoryHeader declares what the programs of [Memory] work on.
const memoryHeader = `struct pair { x: int32, y: int32, v: [2]int32 }
define N: int32 = 2
const table: [4]int32 = {3, 1, 4, 1}
global g: int32 = 5
static global hidden: int32 = 6
static global cells: [4]int32 = {1, 2, 3, 4}
global both: pair = {7, 8}
global kept: *int32 = &cells[1]
func memset -> *void library
func memcpy -> *void library
func memcmp -> int32 library
func malloc -> *void library

func peek(at: *int32) -> int32 {
  return at[0] + hidden
}

func poke(at: *int32) {
  *at := *at % 7 + 1
}

func bump() {
  hidden := hidden % 7 + 1
}

func keep(at: *int32) {
  kept := at
}

func again() {
  poke(kept)
  bump()
}

`

// Memory returns a program with structures, globals, subscripts on pointers, unset variables and library calls. Its
// function `work` has about size statements, and `main` calls it with pointers that overlap each other and the
// globals in several ways. Most runs of main end well.
func Memory(size int, seed uint64) string {
	w := &memoryWriter{writer: newWriter(seed)}
	w.WriteString(memoryHeader)
	w.open("func work(n: int32, a: *int32, b: *int32, only: restrict *int32, r: *pair) -> int32")
	w.line("var i: int32; var j: int32; var k: int32; var s: pair; var t: pair; var local: [4]int32; var u: int32")
	w.line("p := %s; q := %s", w.pick("a", "b", "&local[1]"), w.pick("a", "&cells[0]", "&s.v[0]"))
	w.line("one := %s", w.pick("&g", "&k", "&s.x", "&r.y", "a"))
	w.line("raw := malloc(u64(8)); heap := raw as *int32; heap[0] := 1; heap[1] := 2")
	w.statements(size)
	w.line("write s.x + t.y + local[1] + heap[0] + *one")
	w.line("kept := &cells[1]")
	w.line("return %s", w.pick("i", "j", "k", "0"))
	w.close()

	w.open("func main(n: int32)")
	w.line("var mine: [4]int32; var alone: [2]int32; var own: pair")
	for range 4 {
		arrays := []string{"&mine[0]", "&mine[1]", "&cells[0]", "&cells[1]", "&both.v[0]", "&own.v[0]"}
		w.line("result := work(n %% 4, %s, %s, &alone[0], %s)", w.pick(arrays...), w.pick(arrays...), w.pick("&both", "&own"))
		w.line("write result + mine[0] + 2 * mine[1] + 3 * mine[2] + alone[0] + own.x + 2 * own.y + own.v[0] + own.v[1]")
	}
	return w.finish()
}

// A memoryWriter repeats places and expressions often, so that rules find something to do.
type memoryWriter struct {
	*writer
	places, exprs []string
	loops         int
}

func (w *memoryWriter) recall(list *[]string, fresh func() string) string {
	if len(*list) > 0 && w.chance(0.6) {
		recent := (*list)[max(0, len(*list)-4):]
		return recent[w.IntN(len(recent))]
	}
	made := fresh()
	*list = append(*list, made)
	return made
}

func (w *memoryWriter) scalar() string { return w.pick("i", "j", "k", "i", "j", "u", "g", "hidden") }

func (w *memoryWriter) subscript() string { return w.pick("0", "1", "0", "1", "N - 1", "abs(n) % 2") }

func (w *memoryWriter) place() string {
	return w.recall(&w.places, func() string {
		switch w.IntN(5) {
		case 0:
			return w.pick("s", "t", "r", "both") + w.pick(".x", ".y", ".v["+w.subscript()+"]")
		case 1:
			return "*" + w.pick("one", "a", "p", "kept", "only")
		case 2:
			return w.scalar()
		}
		return w.pick("a", "a", "b", "b", "p", "q", "only", "heap", "local", "cells") + "[" + w.subscript() + "]"
	})
}

func (w *memoryWriter) operand() string {
	return w.pick(w.place(), w.place(), w.scalar(), fmt.Sprint(w.IntN(4)), w.pick("n", "N", "table[2]"))
}

func (w *memoryWriter) expr() string {
	if w.chance(0.5) {
		return w.operand()
	}
	return w.recall(&w.exprs, func() string {
		return w.operand() + w.pick(" + ", " - ", " + ", " - ") + w.pick(w.operand(), "0", w.scalar()+" * 2")
	})
}

func (w *memoryWriter) statements(count int) {
	for count > 0 {
		inner := min(count, 1+w.IntN(4))
		switch roll := w.IntN(12); {
		case roll == 0 && w.depth < 3:
			w.open("if %s %s %s", w.expr(), w.pick("<", "==", "!="), w.operand())
			w.statements(inner)
			if w.chance(0.4) {
				w.otherwise()
				w.plain()
			}
			w.close()
		case roll == 1 && w.depth < 3:
			w.loops++
			w.open("for c%d := 0 to %s", w.loops, w.pick("1", "n", "N - 1"))
			w.statements(inner)
			w.close()
		default:
			inner = 1
			w.plain()
		}
		count -= inner
	}
}

// pointer returns one that leads to at least two cells.
func (w *memoryWriter) pointer() string {
	return w.pick("a", "b", "p", "q", "heap", "&local[1]", "&cells[0]", "&s.v[0]", "&r.v[0]")
}

func (w *memoryWriter) plain() {
	switch roll := w.IntN(24); {
	case roll < 7:
		w.line("%s := %s", w.scalar(), w.expr())
	case roll < 13:
		w.line("%s := %s", w.place(), w.expr())
	case roll < 16:
		w.line("write %s", w.expr())
	case roll == 16:
		w.line("%s := %s", w.pick("s", "t", "*r", "both"), w.pick("s", "t", "*r", "both"))
	case roll == 17:
		w.line("%s", w.pick("p := "+w.pointer(), "q := "+w.pointer(), "one := &"+w.pick("g", "j", "t.y", "only[1]")))
	case roll == 18:
		w.line("%s", w.pick("bump()", "again()", "poke("+w.pick(w.pointer(), "one", "only")+")", "keep("+w.pointer()+")"))
	case roll == 19:
		w.line("%s := peek(%s)", w.scalar(), w.pick(w.pointer(), "one"))
	case roll == 20:
		w.line("%s", w.pick("memset(one, 0, u64(4))", "memset("+w.pointer()+", 0, u64(8))", "memcpy(one, &table[2], u64(4))",
			"k := memcmp(one, &table[0], u64(4)); k := int32(k != 0)"))
	case roll == 21:
		w.line("(%s as *u8)[0] := u8(%d)", w.pick("one", "a", "p"), w.IntN(4))
	default:
		value := w.expr()
		if strings.Contains(value, "u") {
			value = "1"
		}
		w.line("var u: int32 unset; %s", w.pick("u := "+value, "u := "+value, "if n != 3 { u := "+value+" }"))
	}
}
