import Foundation
import Nearby
import Testing

@Suite(.loopback) struct GettingStartedTests {
  @Test func everyListingOfTheArticleIsCompiled() throws {
    let folder = URL(fileURLWithPath: #filePath).deletingLastPathComponent()
    let compiled = try String(contentsOf: folder.appending(path: "GettingStarted.swift"), encoding: .utf8)
    let path = "../../../Sources/Nearby/Nearby.docc/GettingStarted.md"
    let article = try String(contentsOf: folder.appending(path: path), encoding: .utf8)
    let listings = article.components(separatedBy: "```swift\n").dropFirst().map {
      $0.components(separatedBy: "```")[0]
    }
    #expect(listings.count == 5)
    for listing in listings { #expect(compiled.contains(listing)) }
  }

  @Test func aRoomSpeaksThroughItsStoredSession() async throws {
    try await withPair { guest, host in
      let room = Room()
      async let _ = room.follow(host.session)
      try await guest.session.send(Array("hello".utf8))
      while await room.lines.count < 3, !Task.isCancelled { await Task.yield() }
      #expect(await room.lines == ["peer 0 is connecting", "peer 0 is connected", "hello"])
      try await room.say("welcome")
      #expect(try await guest.session.messages.next().bytes == Array("welcome".utf8))
    }
  }

  @Test func theEchoAnswers() async throws {
    try await withPair { guest, host in
      async let _ = echo(on: host.session)
      let answer = try await ask("hello", of: host.peer, on: guest.session)
      #expect(answer == "hello")
    }
  }
}
