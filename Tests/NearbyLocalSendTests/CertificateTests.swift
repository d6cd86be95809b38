import Foundation
import Nearby
import NearbyHTTPServer
import NearbySystem
import Testing

@testable import NearbyLocalSend

/// Made once, since RSA keys are slow to make.
let certificates: [SelfSignedCertificate] = (0..<2).map { _ in try! SelfSignedCertificate(.localSend) }

func withScratchFolder<Value>(_ body: (String) async throws -> Value) async throws -> Value {
  let folder = FileManager.default.temporaryDirectory.appendingPathComponent("localsend-\(UUID())")
  try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
  defer { try? FileManager.default.removeItem(at: folder) }
  return try await body(folder.path)
}

@Suite struct CertificateTests {
  private let text: String = "nearby-localsend 1\n" + certificates[0].pem

  private func decode(_ text: String) throws -> SelfSignedCertificate {
    try SelfSignedCertificate(pem: SelfSignedCertificate.Profile.localSend.file.text(in: Array(text.utf8)))
  }

  @Test func itIsMadeOnceAndADamagedOneIsLeftAlone() async throws {
    try await withScratchFolder { folder in
      let path = folder + "/new/certificate"
      func load() async throws -> [UInt8] {
        try await SelfSignedCertificate.of(.localSend, storedAt: BytePath(path)).fingerprint
      }
      #expect(try await load() == load())
      try Data("junk".utf8).write(to: URL(fileURLWithPath: path))
      #expect(await #expect(throws: NearbyError.self) { try await load() }?.code == .damagedFile)
      #expect(FileManager.default.contents(atPath: path) == Data("junk".utf8))
    }
  }

  @Test func itSurvivesAnEditorOnWindows() throws {
    let saved = "\u{FEFF}\r\n" + text.replacingOccurrences(of: "\n", with: "\r\n")
    #expect(try decode(saved).fingerprint == certificates[0].fingerprint)
  }

  @Test func aLaterVersionACutFileAndAnotherKeyAreDamage() {
    let damaged = [
      text.replacingOccurrences(of: "nearby-localsend 1", with: "nearby-localsend 2"),
      String(text.dropLast(200)),
      text.replacingOccurrences(of: certificates[0].keyPEM, with: certificates[1].keyPEM), "",
    ]
    for contents in damaged {
      #expect(throws: MalformedData.self) { try decode(contents) }
    }
  }
}
