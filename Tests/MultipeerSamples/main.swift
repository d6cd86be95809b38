// Programs written as MultipeerConnectivity's tutorials are, which Tests/System/test_multipeer.py runs.

import MultipeerConnectivity

let arguments: [String] = Array(CommandLine.arguments.dropFirst())
if arguments == ["greeter"] { Greeter().run() }
let samples: [String: () -> Sample] = [
  "chat": DeviceListChat.init, "scores": ScoreBoard.init, "ping": StreamPing.init,
  "files": ResourceSharing.init,
  "host": StockHost.init, "join": StockGuest.init,
]
guard let sample = samples[arguments.first ?? ""]?() else {
  say("usage: multipeer-samples greeter|\(samples.keys.sorted().joined(separator: "|"))")
  exit(2)
}
sample.start()
if arguments[0] != "host" && arguments[0] != "join" {
  Thread.detachNewThread {
    while let line = readLine() {
      DispatchQueue.main.async { sample.obey(line.split(separator: " ").map(String.init)) }
    }
  }
}
RunLoop.main.run()
