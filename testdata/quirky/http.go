package main

import (
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync/atomic"

	"mcpg/target/wire"
)

var (
	sessions   atomic.Int64
	subscribed atomic.Bool
	// later holds what a GET stream is to carry.
	later = make(chan wire.JSON, 100)
)

func serveHTTP() {
	server := httptest.NewUnstartedServer(http.HandlerFunc(admit))
	if has("tls") {
		server.StartTLS()
		check(os.WriteFile(habits["tls"], pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	} else {
		server.Start()
	}
	fmt.Println(server.URL + "/mcp")
	select {}
}

func admit(w http.ResponseWriter, r *http.Request) {
	status, _ := strconv.Atoi(habits["status"])
	switch {
	case status != 0:
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(status)
		fmt.Fprint(w, "<html>Hello</html>")
	case habits["redirect"] == "loop":
		http.Redirect(w, r, r.URL.Path, http.StatusTemporaryRedirect)
	case has("redirect"):
		http.Redirect(w, r, habits["redirect"], http.StatusTemporaryRedirect)
	case has("bearer") && r.Header.Get("Authorization") != "Bearer "+habits["bearer"]:
		w.Header().Set("WWW-Authenticate", `Bearer realm="quirky"`)
		w.WriteHeader(http.StatusUnauthorized)
	case r.URL.Path != "/mcp" && r.URL.Path != "/messages":
		http.NotFound(w, r)
	case has("restart") && r.Header.Get("Mcp-Session-Id") == "session-1" && subscribed.Load():
		http.Error(w, "unknown session", http.StatusNotFound)
	case has("restart") && r.Header.Get("Mcp-Session-Id") == "session-1" && r.Method == http.MethodGet:
		event(w, "retry: 10\n\n")
	case r.Method == http.MethodGet && has("sse"):
		event(w, "event: endpoint\ndata: %s/messages\n\n", habits["sse"])
		relay(w, r)
	case r.Method == http.MethodGet && r.Header.Get("Last-Event-ID") == "e1":
		relay(w, r)
	case r.Method == http.MethodPost && has("sse") == (r.URL.Path == "/messages"):
		post(w, r)
	default:
		w.WriteHeader(http.StatusMethodNotAllowed)
	}
}

func event(w http.ResponseWriter, format string, args ...any) {
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, format, args...)
	w.(http.Flusher).Flush()
}

func relay(w http.ResponseWriter, r *http.Request) {
	for {
		select {
		case message := <-later:
			event(w, "data: %s\n\n", message)
		case <-r.Context().Done():
			return
		}
	}
}

func post(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a broken body is a malformed message
	message := request{Message: wire.Parse(string(body))[0], header: r.Header, send: func(reply wire.JSON) { later <- reply }}
	if has("sessions") && message.Method == "initialize" {
		w.Header().Set("Mcp-Session-Id", fmt.Sprint("session-", sessions.Add(1)))
	}
	session := r.Header.Get("Mcp-Session-Id")
	switch {
	case has("sessions") && session == "" && message.Method != "initialize":
		http.Error(w, "no session", http.StatusBadRequest)
	case habits["sessions"] == "expire" && session == "session-1" && message.Method == "tools/call":
		http.Error(w, "unknown session", http.StatusNotFound)
	case has("sse"), message.Kind != wire.Request:
		go message.handle()
		http.Error(w, "Accepted", http.StatusAccepted) // as the official SDKs do
	case has("resume") && message.Method == "tools/call":
		event(w, "id: e1\nretry: 10\ndata:\n\n")
		go message.handle()
	default:
		message.send = func(reply wire.JSON) { respond(w, reply) }
		message.handle()
		if message.Method == habits["silent"] || message.Method == "subscriptions/listen" {
			<-r.Context().Done()
		}
	}
}

func respond(w http.ResponseWriter, reply wire.JSON) {
	switch {
	case habits["stream"] == "odd":
		event(w, ": comment\r\n\r\nevent: other\rdata: x\r\rdata:\n\nevent: message\r\ndata:%s\r\n\r\n", strings.Replace(string(reply), ",", ",\rdata: ", 1))
	case habits["stream"] == "unended":
		event(w, "data: %s\n", reply)
	case has("stream"):
		event(w, "data: %s\n\n", reply)
	case reply.Get("method") == "":
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, string(reply))
	}
}
