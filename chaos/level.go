package main

import (
	"fmt"
	"log"
	"slices"
	"strings"
)

const (
	minSamples = 6
	// A figure has levelled off if it has grown by no more than this share, plus noise.
	allowedGrowth = 0.15
)

// noise is by unit.
var noise = map[string]float64{"ms": 10, "MB": 2}

type figure struct {
	name, unit string
	value      float64
}

// sample holds the same figures each time, in the same order.
type sample []figure

func (s sample) String() string {
	parts := make([]string, len(s))
	for i, f := range s {
		parts[i] = fmt.Sprintf("%s %.1f %s", f.name, f.value, f.unit)
	}
	return strings.Join(parts, ", ")
}

// levelled compares each figure's median over the last third of the samples with
// that over the third before. The first third is for warming up.
func levelled(samples []sample) error {
	third := len(samples) / 3
	var growing []string
	for i, f := range samples[0] {
		median := func(of []sample) float64 {
			values := make([]float64, len(of))
			for j, s := range of {
				values[j] = s[i].value
			}
			slices.Sort(values)
			return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
		}
		last := len(samples) - third
		before, after, word := median(samples[last-third:last]), median(samples[last:]), "level"
		if after > before*(1+allowedGrowth)+noise[f.unit] {
			growing, word = append(growing, f.name), "growing"
		}
		log.Printf("%-14s %8.1f, then %8.1f %s: %s", f.name, before, after, f.unit, word)
	}
	if len(growing) > 0 {
		return fmt.Errorf("still growing: %s", strings.Join(growing, ", "))
	}
	log.Print("everything levelled off")
	return nil
}
