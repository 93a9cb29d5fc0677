package tui

import (
	"fmt"
	"strconv"
)

// counter is a screen with a number of things that wait for the person.
type counter interface{ waiting() int }

// shortcut is a screen whose place varies, and so has a letter for its key.
type shortcut interface{ key() string }

func (a *app) tabKey(tab int) string {
	if s, ok := a.current.screens[tab].(shortcut); ok {
		return s.key()
	}
	return strconv.Itoa((tab + 1) % 10)
}

// tabBar gives up spacing, then a second line, and then the ends of the other tabs' names, until it fits.
func (a *app) tabBar() []string {
	const roomyHeight = 16
	lines, most := a.tabs(2, far), 1
	if a.height >= roomyHeight {
		most = 2
	}
	if len(lines) > 1 {
		lines = a.tabs(1, far)
	}
	for letters := 8; len(lines) > most && letters >= 0; letters-- {
		lines = a.tabs(1, letters)
	}
	return lines[:min(len(lines), most)]
}

// tabs lays the tabs out in as many lines as they take. The selected one's padding lies in the gaps.
func (a *app) tabs(gap, letters int) []string {
	lines, x := []string{""}, 1
	a.drawnTabs = nil
	for i, s := range a.current.screens {
		key, name, t := a.tabKey(i)+":", s.title(), plain
		if i != a.tab {
			name = name[:min(len(name), letters)]
		}
		if c, ok := s.(counter); ok && c.waiting() > 0 {
			name, t = fmt.Sprintf("%s(%d)", name, c.waiting()), notable
		}
		width := len(key + name)
		if x+width >= a.width {
			lines, x = append(lines, ""), 1
		}
		line := &lines[len(lines)-1]
		if i == a.tab {
			*line = fit(*line, x-1) + selected.paint(" "+key+name+" ")
		} else {
			*line = fit(*line, x) + faint.paint(key) + t.paint(name)
		}
		a.drawnTabs = append(a.drawnTabs, rect{x, tabsRow + len(lines) - 1, width + gap, 1})
		x += width + gap
	}
	return lines
}
