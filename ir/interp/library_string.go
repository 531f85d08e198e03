package interp

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"transcheck/ir"
)

// stringFunctions are those of <string.h>, with atoi and atol. Each reads only the bytes that C lets it need.
var stringFunctions = map[string]func(m *memory, args []uint64) uint64{
	"memset": func(m *memory, a []uint64) uint64 {
		m.writeBytes(a[0], length(a[2]), func(data []byte) {
			for i := range data {
				data[i] = byte(a[1])
			}
		})
		return a[0]
	},
	"memcpy": func(m *memory, a []uint64) uint64 {
		m.copyApart(a[0], a[1], length(a[2]))
		return a[0]
	},
	"memmove": func(m *memory, a []uint64) uint64 {
		m.copyBytes(a[0], a[1], length(a[2]))
		return a[0]
	},
	"memcmp": func(m *memory, a []uint64) uint64 {
		m.within(a[0], length(a[2]), 1)
		m.within(a[1], length(a[2]), 1)
		return m.compareBytes(a[0], a[1], length(a[2]), false)
	},
	"memchr": func(m *memory, a []uint64) uint64 {
		before := m.span(a[0], length(a[2]), func(b byte) bool { return b != byte(a[1]) })
		return pointerIf(int64(len(before)) < length(a[2]), a[0], len(before))
	},
	"strlen":  func(m *memory, a []uint64) uint64 { return uint64(len(m.readString(a[0], -1))) },
	"strnlen": func(m *memory, a []uint64) uint64 { return uint64(len(m.readString(a[0], length(a[1])))) },
	"strcmp":  func(m *memory, a []uint64) uint64 { return m.compareBytes(a[0], a[1], math.MaxInt64, true) },
	"strncmp": func(m *memory, a []uint64) uint64 { return m.compareBytes(a[0], a[1], length(a[2]), true) },
	"strcpy": func(m *memory, a []uint64) uint64 {
		m.copyApart(a[0], a[1], int64(len(m.readString(a[1], -1)))+1)
		return a[0]
	},
	"strncpy": func(m *memory, a []uint64) uint64 {
		copied := int64(len(m.readString(a[1], length(a[2]))))
		m.copyApart(a[0], a[1], copied)
		m.clearBytes(a[0]+uint64(copied), length(a[2])-copied)
		return a[0]
	},
	"strcat":  func(m *memory, a []uint64) uint64 { return m.concatenate(a[0], a[1], -1) },
	"strncat": func(m *memory, a []uint64) uint64 { return m.concatenate(a[0], a[1], length(a[2])) },
	"strchr": func(m *memory, a []uint64) uint64 {
		return m.find(a[0], func(b byte) bool { return b == byte(a[1]) })
	},
	"strrchr": func(m *memory, a []uint64) uint64 {
		at := strings.LastIndexByte(m.readString(a[0], -1)+"\x00", byte(a[1]))
		return pointerIf(at >= 0, a[0], at)
	},
	"strstr": func(m *memory, a []uint64) uint64 {
		at := strings.Index(m.readString(a[0], -1), m.readString(a[1], -1))
		return pointerIf(at >= 0, a[0], at)
	},
	"strpbrk": func(m *memory, a []uint64) uint64 { return m.find(a[0], m.readSet(a[1])) },
	"strspn":  func(m *memory, a []uint64) uint64 { return uint64(len(m.span(a[0], -1, m.readSet(a[1])))) },
	"strcspn": func(m *memory, a []uint64) uint64 {
		rejected := m.readSet(a[1])
		return uint64(len(m.span(a[0], -1, func(b byte) bool { return b != 0 && !rejected(b) })))
	},
	"atoi": func(m *memory, a []uint64) uint64 { return m.readInteger(a[0], 32) },
	"atol": func(m *memory, a []uint64) uint64 { return m.readInteger(a[0], 64) },
}

// length returns a size_t, or more than any object has.
func length(size uint64) int64 { return int64(min(size, 1<<62)) }

func pointerIf(found bool, p uint64, offset int) uint64 {
	if !found {
		return 0
	}
	return p + uint64(offset)
}

func (m *memory) loadByte(p uint64) byte {
	m.work(int(p & 1)) // two bytes take about as long as a step
	return byte(m.load(p, ir.Basic(ir.U8)))
}

// span returns the bytes from p on of which test holds; no more than most, unless that is negative.
func (m *memory) span(p uint64, most int64, test func(byte) bool) string {
	var text []byte
	m.follow(p)
	for int64(len(text)) != most {
		b := m.loadByte(p + uint64(len(text)))
		if m.stopped() || !test(b) {
			break
		}
		text = append(text, b)
	}
	return string(text)
}

func (m *memory) readString(p uint64, most int64) string {
	return m.span(p, most, func(b byte) bool { return b != 0 })
}

func (m *memory) writeString(p uint64, text string) {
	m.writeBytes(p, int64(len(text)), func(data []byte) { copy(data, text) })
}

// readSet returns the test for the characters of a string.
func (m *memory) readSet(p uint64) func(byte) bool {
	set := m.readString(p, -1)
	return func(b byte) bool { return strings.IndexByte(set, b) >= 0 }
}

// find returns the pointer to the first character of a string of which test holds, its closing zero included.
func (m *memory) find(p uint64, test func(byte) bool) uint64 {
	at := len(m.span(p, -1, func(b byte) bool { return b != 0 && !test(b) }))
	return pointerIf(test(m.loadByte(p+uint64(at))), p, at)
}

// compareBytes returns the difference of the first bytes that differ, as glibc does.
func (m *memory) compareBytes(p, q uint64, most int64, areStrings bool) uint64 {
	m.follow(p)
	m.follow(q)
	for i := uint64(0); i < uint64(most) && !m.stopped(); i++ {
		x, y := m.loadByte(p+i), m.loadByte(q+i)
		if x != y || areStrings && x == 0 {
			return uint64(x) - uint64(y)
		}
	}
	return 0
}

func (m *memory) concatenate(to, from uint64, most int64) uint64 {
	end := to + uint64(len(m.readString(to, -1)))
	copied := int64(len(m.readString(from, most)))
	m.copyApart(end, from, copied)
	m.clearBytes(end+uint64(copied), 1)
	return to
}

// readInteger is atoi or atol, for which a number out of range is undefined.
func (m *memory) readInteger(p uint64, width int) uint64 {
	p += uint64(len(m.span(p, -1, func(b byte) bool { return b == ' ' || '\t' <= b && b <= '\r' })))
	sign := m.span(p, 1, func(b byte) bool { return b == '-' || b == '+' })
	number := sign + m.span(p+uint64(len(sign)), -1, func(b byte) bool { return '0' <= b && b <= '9' })
	n, err := strconv.ParseInt(number, 10, width)
	if errors.Is(err, strconv.ErrRange) {
		m.fault("%s does not fit in %d bits", number, width)
	}
	return uint64(n)
}
