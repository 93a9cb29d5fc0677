// Command quirky is an MCP server with bad habits that tests switch on, each an
// argument of the form NAME or NAME=VALUE. Its tools misbehave too; see tools.go.
//
// On any transport:
//
//	modern[=only]      speak 2026-07-28 as well as the older era, or alone
//	resultType=T       give tools' results this type
//	version=V          answer initialize with V, whatever was asked
//	silent=METHOD      never answer METHOD
//	exit=METHOD        exit on METHOD
//	refuse=METHOD      answer METHOD with an error
//	lack=METHOD        answer that there is no METHOD
//	pages              list one tool a page
//	pages=loop|endless never finish the list
//	pid=FILE           write the process id to FILE
//
// On stdio:
//
//	banner             print a banner and a blank line on stdout
//	crlf               end lines with CRLF
//	framed             write a Content-Length header before each message, and no newline after it
//	indented[=too]     indent each message over several lines; with too, send it on one line as well
//	noisy              write megabytes on stderr before reading anything
//	stubborn           outlive the end of input, and ignore SIGTERM
//	delay=DURATION     start slowly
//
// With http it listens on a free loopback port, and prints its URL:
//
//	sse[=ORIGIN]       speak HTTP+SSE, naming an endpoint at ORIGIN
//	stream[=odd]       answer with event streams; odd ones use all that the standard allows
//	stream=unended     leave out the blank line that ends an event
//	sessions[=expire]  issue session ids; with expire, forget the first at its first tools/call
//	restart            with sessions, forget the first once it has a subscription
//	resume             break each call's stream, and finish it on a GET
//	bearer=TOKEN       answer 401 without this token
//	status=N           answer everything with a web page of this status
//	redirect=URL       send everything there with a 307; loop, back to itself
//	tls=FILE           serve HTTPS, and write the certificate to FILE
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"mcpg/target/wire"
)

var habits = map[string]string{}

func has(habit string) bool {
	_, ok := habits[habit]
	return ok
}

func main() {
	log.SetFlags(0)
	for _, arg := range os.Args[1:] {
		name, value, _ := strings.Cut(arg, "=")
		habits[name] = value
	}
	if has("stubborn") {
		signal.Ignore(syscall.SIGTERM, syscall.SIGPIPE)
	}
	if has("pid") {
		check(os.WriteFile(habits["pid"], []byte(strconv.Itoa(os.Getpid())), 0o600))
	}
	if has("http") {
		serveHTTP()
	} else {
		serveStdio()
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func serveStdio() {
	var writing sync.Mutex
	send := func(line wire.JSON) {
		writing.Lock()
		defer writing.Unlock()
		if has("crlf") {
			line += "\r"
		}
		switch {
		case has("framed"):
			fmt.Printf("Content-Length: %d\r\n\r\n%s", len(line), line)
		case habits["indented"] == "too":
			fmt.Printf("%s\n%s\n", line.Indent(), line)
		case has("indented"):
			fmt.Println(line.Indent())
		default:
			fmt.Println(string(line))
		}
	}
	delay, err := time.ParseDuration(habits["delay"])
	if err == nil {
		time.Sleep(delay)
	}
	if has("banner") {
		send("Quirky server starting")
		send("")
	}
	if has("noisy") {
		log.Print(strings.Repeat(strings.Repeat("noise ", 200)+"\n", 2000))
	}
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, wire.DefaultMaxFrameBytes)
	for lines.Scan() {
		request := (request{Message: wire.Parse(lines.Text())[0], send: send})
		if request.Method == "tools/call" {
			go request.handle()
		} else {
			request.handle()
		}
	}
	if has("stubborn") {
		time.Sleep(time.Minute)
	}
}
