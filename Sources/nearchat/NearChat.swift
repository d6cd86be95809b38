import Dispatch
import Glibc
import Nearby
import NearbyTerminal
import Synchronization

/// A group chat with whoever is nearby. It is the libraries' example, and uses only their public API.
@main enum NearChat {
  private static let caught: Atomic<Int32> = Atomic(0)

  static func main() async {
    let chat = Task { try await run(Options(Array(CommandLine.arguments.dropFirst()))) }
    // A signal cancels the chat, so that the others are told of the leaving.
    let watches = [SIGINT, SIGTERM, SIGHUP].map { number in
      signal(number, SIG_IGN)
      let watch = DispatchSource.makeSignalSource(signal: number, queue: .global())
      watch.setEventHandler { @Sendable in
        caught.store(number, ordering: .sequentiallyConsistent)
        chat.cancel()
      }
      watch.resume()
      return watch
    }
    let outcome = await chat.result
    withExtendedLifetime(watches) {}
    if chat.isCancelled { exit(128 + caught.load(ordering: .sequentiallyConsistent)) }
    guard case .failure(let error) = outcome else { return }
    Console.shared.log("nearchat: \(error)")
    exit((error as? NearbyError)?.code == .invalidArgument ? 2 : 1)
  }

  private static func run(_ options: Options) async throws {
    if let answer = options.answer { return Console.shared.print(TerminalText(verbatim: answer)) }
    try await withOpenSession(
      LocalPeer(name: options.name), serviceType: ServiceType("nearchat"), room: options.room,
      discovery: options.discovery
    ) { session, browser in
      try await Chat(session: session, browser: browser, options: options).run()
    }
  }
}
