import Foundation
import Nearby
import NearbyTransfer
import Testing

@Suite(.timeLimit(.minutes(1))) struct ConvenienceTests {
  @Test func urlsAndDataTravel() async throws {
    let disk = try Scratch()
    try disk.write("from/a b%20", "A")
    let source = try await Source(urls: [URL(filePath: disk["from/a b%20"])])
    let inbox = try await Inbox(URL(filePath: disk["to"]))
    let saved = try #require(await transfer(source, into: inbox).run.receiver.summary.savedPaths.first)
    #expect(try Data(contentsOf: #require(inbox.folder.appending(saved).url)) == Data("A".utf8))
    #expect(throws: NearbyError.self) { try LocalPath(#require(URL(string: "ftp:/a"))) }
    try await Pair.with { pair in
      async let sent = pair.sending.send(
        Source([.data(Data([1, 2]), named: FileName("d"))]), to: pair.receiver)
      let (data, summary) = try await (pair.nextRequest().acceptData(limit: 2), sent)
      #expect(data == Data([1, 2]) && summary.isComplete)
    }
  }

  @Test func theRequestsOfOnePeerEndWhenItLeaves() async throws {
    try await Pair.with { pair in
      async let sizes = pair.receiving.transferRequests(from: pair.sender).reduce([]) {
        $0 + [try await $1.acceptBytes(limit: 1).count]
      }
      try await pair.sending.send(Source([.bytes([7], named: FileName("b"))]), to: pair.receiver)
      pair.sending.leave()
      #expect(try await sizes == [1])
    }
  }

  @Test func onlyAFirstComponentOfTildeIsTheHomeFolder() throws {
    let home = try #require(ProcessInfo.processInfo.environment["HOME"])
    let paths: [LocalPath] = ["~", "~/in", "~in", "a/~/b", LocalPath(bytes: Array("~/in".utf8))]
    #expect(paths.map(\.description) == [home, home + "/in", "~in", "a/~/b", "~/in"])
  }

  @Test func valuesCanBeMadeUpForAnInterface() throws {
    let offer = Offer(names: try ["a", "b"].map(FileName.init), byteCount: 8, intent: .update)
    #expect(try Offer(decoding: offer.invitationContext) == offer && offer.fileCount == 2)
    #expect("\([Offer.Intent.save, .update, .check])" == "[save, update, check]")
    #expect(TransferProgress(doneBytes: 2, totalBytes: 8).fractionDone == 0.25)
    let (a, b) = (try RelativePath("a"), try RelativePath("b"))
    let summary = TransferSummary(
      results: [FileResult(path: a, status: .saved, savedAs: a), FileResult(path: b, status: .failed)])
    #expect(summary.fileCount == 1 && summary.savedPaths == [a] && !summary.isComplete)
  }
}
