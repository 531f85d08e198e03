package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
)

// firstCollection is the size of the heap at which garbage is first collected.
const firstCollection = 384 << 20

// deferCollection suits the collector to a short-lived process whose heap is mostly the program that it has just
// read: marking that again at each doubling would free nothing. From the first collection on, Go's defaults apply,
// but that it collects more often near the limit.
func deferCollection(limit int64) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	percent := debug.SetGCPercent(-1)
	debug.SetMemoryLimit(min(firstCollection, limit))
	runtime.AddCleanup(new(*byte), func(percent int) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit + limit/4)
	}, percent)
}

// memoryVariable names the setting for the most memory that a command may use, in megabytes.
const (
	memoryVariable = "TRANSCHECK_MEMORY"
	usualMemory    = 4096
)

var errMemory = errors.New("out of memory")

// memoryLimit returns the limit in bytes.
func memoryLimit() (int64, error) {
	text := os.Getenv(memoryVariable)
	if text == "" {
		return usualMemory << 20, nil
	}
	megabytes, err := strconv.ParseUint(text, 10, 32)
	if err != nil || megabytes == 0 {
		return usualMemory << 20, fmt.Errorf("%s is %q, and must be a number of megabytes", memoryVariable, text)
	}
	return int64(megabytes) << 20, nil
}

// watchMemory calls stop after the first collection that leaves more than limit bytes in use.
func watchMemory(limit int64, stop func(cause error)) {
	runtime.AddCleanup(new(*byte), func(int) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		if live[0].Value.Uint64() > uint64(limit) {
			stop(fmt.Errorf("%w: it needs more than %d MB; %s raises that", errMemory, limit>>20, memoryVariable))
		} else {
			watchMemory(limit, stop)
		}
	}, 0)
}
