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
    #expect(listings.count == 4)
    for listing in listings { #expect(compiled.contains(listing)) }
  }

  @Test func theEchoAnswers() async throws {
    try await withPair { guest, host in
      async let _ = echo(on: host.session)
      let answer = try await ask("hello", of: host.peer, on: guest.session)
      #expect(answer == "hello")
    }
  }
}
