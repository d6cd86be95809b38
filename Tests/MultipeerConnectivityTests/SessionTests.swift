import MultipeerConnectivity
import NearbySystem
import Synchronization
import Testing

/// The API blocks, so each test runs off Swift's thread pool, as a program's own threads do.
private func blocking(_ body: () throws -> Void) async throws {
  try await withOwnThread(named: "multipeer-test") { try body() }
}

private func code(_ body: () throws -> Void) -> MCError.Code? {
  do { try body() } catch { return (error as? MCError)?.code }
  return nil
}

@Suite(.serialized) struct SessionTests {
  @Test func whatWasSentArrivesInOrderBeforeADroppedSessionLeaves() async throws {
    try await blocking {
      let (one, other) = try Device.pair()
      let messages = (0..<100).map { Data([$0]) }
      for message in messages { try one.session.send(message, toPeers: [other.peerID], with: .reliable) }
      one.session = nil
      #expect(try other.next(101) == messages.map { .data($0) } + [.state(.notConnected)])
    }
  }

  @Test func aSessionCanBeUsedAgainAfterDisconnectingOrCancelling() async throws {
    try await blocking {
      let (one, other) = try Device.pair()
      for end in [one.session.disconnect, { one.session.cancelConnectPeer(other.peerID) }] {
        end()
        #expect(one.session.connectedPeers.isEmpty)
        for device in [one, other] { #expect(try device.next() == [.state(.notConnected)]) }
        try one.connect(to: other)
        for device in [one, other] { while try device.next() != [.state(.connected)] {} }
      }
    }
  }

  @Test func sendRefusesWhatItCannotDeliver() async throws {
    try await blocking {
      let (one, other) = try Device.pair()
      let peers = [other.peerID, MCPeerID(displayName: "other")]
      #expect(code { try one.session.send(Data([1]), toPeers: peers, with: .reliable) } == .notConnected)
      #expect(
        code { try one.session.send(Data(count: 16 << 20 + 1), toPeers: [peers[0]], with: .reliable) }
          == .invalidParameter)
      try one.session.send(Data([2]), toPeers: [peers[0]], with: .reliable)
      #expect(try other.next() == [.data(Data([2]))])
    }
  }

  @Test func sendThrowsPastItsBoundAndLosesNothingThatItTook() async throws {
    try await blocking {
      let (one, other) = try Device.pair()
      other.gate.wait()
      var taken: [Device.Call] = []
      let failure = code {
        for number: UInt8 in 0..<20 {
          try one.session.send(
            Data(repeating: number, count: 8 << 20), toPeers: [other.peerID], with: .reliable)
          taken.append(.data(Data(repeating: number, count: 4)))
        }
      }
      other.gate.signal()
      #expect(failure == .timedOut && (4...7).contains(taken.count))
      #expect(try other.next(taken.count) == taken)
    }
  }

  @Test func theCertificateHandlerCanRefuse() async throws {
    try await blocking {
      let (one, other) = (Device("one"), Device("other"))
      other.admitsPeers = false
      try one.connect(to: other)
      for device in [one, other] {
        #expect(try device.next(2) == [.state(.connecting), .state(.notConnected)])
      }
      let key = try #require(other.certificates.withLock { $0.first })
      #expect(key.count == 64 && Int(key.prefix(15), radix: 16) == one.peerID.hash)
    }
  }

  @Test func connectionDataOfJunkOrOfAnotherPeerConnectsNothing() async throws {
    try await blocking {
      let (one, other, third) = (Device("one"), Device("other"), Device("third"))
      for data in [Data([0xFF]), try third.connectionData(for: one)] {
        one.session.connectPeer(other.peerID, withNearbyConnectionData: data)
        #expect(try one.next() == [.state(.notConnected)])
      }
    }
  }

  @Test func streamsWorkWithoutARunLoopAndTellAnEndFromACut() async throws {
    try await blocking {
      let (one, other) = try Device.pair()
      nonisolated(unsafe) let output = try one.session.startStream(withName: "s", toPeer: other.peerID)
      #expect(output.write([1], maxLength: 1) == -1)
      output.open()
      let block = (0..<50_021).map { UInt8(truncatingIfNeeded: $0) }
      Thread.detachNewThread {
        for _ in 0..<200 { _ = output.write(block, maxLength: block.count) }
        output.close()
      }
      let input = try other.nextStream()
      input.open()
      var (all, buffer) = (Data(), [UInt8](repeating: 0, count: 70_000))
      while case let count = input.read(&buffer, maxLength: buffer.count), count > 0 {
        all += buffer[..<count]
      }
      #expect(input.streamStatus == .atEnd)
      let isWhole = all == (0..<200).reduce(into: Data()) { data, _ in data += block }
      #expect(isWhole)

      let unfinished = try one.session.startStream(withName: "t", toPeer: other.peerID)
      let cut = try other.nextStream()
      cut.open()
      other.session.disconnect()
      #expect(cut.read(&buffer, maxLength: 1) == -1 && cut.streamError != nil)
      withExtendedLifetime(unfinished) {}
    }
  }

  @Test func aScheduledOutputStreamIsToldOfSpaceUntilItsReaderCloses() async throws {
    final class Writer: StreamDelegate {
      var events: [Stream.Event] = []

      func stream(_ stream: Stream, handle event: Stream.Event) {
        if events.last != event { events.append(event) }
        if event == .hasSpaceAvailable {
          _ = (stream as? OutputStream)?.write([UInt8](repeating: 7, count: 1 << 16), maxLength: 1 << 16)
        }
        if event == .endEncountered { stream.close() }
      }
    }
    try await blocking {
      let (one, other) = try Device.pair()
      let (output, writer) = (try one.session.startStream(withName: "s", toPeer: other.peerID), Writer())
      nonisolated(unsafe) let input = try other.nextStream()
      Thread.detachNewThread {
        input.open()
        var (left, buffer) = (8 << 20, [UInt8](repeating: 0, count: 1 << 16))
        while left > 0 { left -= max(input.read(&buffer, maxLength: buffer.count), 1) }
        input.close()
      }
      output.delegate = writer
      output.schedule(in: .current, forMode: .default)
      output.open()
      RunLoop.current.run(until: Date(timeIntervalSinceNow: 30))
      #expect(writer.events == [.openCompleted, .hasSpaceAvailable, .endEncountered])
    }
  }

  @Test func anEmptyFileFinishesItsParentProgressAndAFolderFails() async throws {
    try await blocking {
      let (one, other) = try Device.pair()
      let folder = FileManager.default.temporaryDirectory.appending(path: "nearby-test-\(UUID())")
      try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: false)
      defer { try? FileManager.default.removeItem(at: folder) }
      try Data().write(to: folder.appending(path: "empty"))
      func send(_ url: URL, to peer: MCPeerID) -> MCError.Code? {
        let result = Mutex<MCError.Code?>(.unknown)
        let done = DispatchSemaphore(value: 0)
        one.session.sendResource(at: url, withName: "", toPeer: peer) { error in
          result.withLock { $0 = (error as? MCError)?.code }
          done.signal()
        }
        _ = done.wait(timeout: .now() + 30)
        return result.withLock { $0 }
      }
      #expect(send(folder, to: other.peerID) == .unsupported)
      #expect(send(folder.appending(path: "absent"), to: other.peerID) == .unavailable)
      #expect(send(folder, to: one.peerID) == .notConnected)
      let parent = Progress(totalUnitCount: 1)
      parent.becomeCurrent(withPendingUnitCount: 1)
      #expect(send(folder.appending(path: "empty"), to: other.peerID) == nil)
      #expect(parent.fractionCompleted == 1)
      parent.resignCurrent()
      #expect(try other.next() == [.resource("", Data())])
    }
  }
}
