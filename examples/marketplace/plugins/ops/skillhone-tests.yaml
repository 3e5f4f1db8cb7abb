cases:
  - call: Bash(kubectl delete pod web)
    expect: deny
    tells_claude: left to the person on call
  - call: Bash(kubectl get pods && sudo kubectl delete pod web)
    expect: deny
  - call: Bash(kubectl get pods)
    expect: ask
  - name: The log reader cannot write
    agent: log-reader
    call: Write(notes.md)
    expect: deny
