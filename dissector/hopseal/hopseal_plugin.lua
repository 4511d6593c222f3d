-- Registers the protocol, and hooks it into Wireshark's 802.15.4 dissector.
--
-- That dissector offers others its unsecured data frames alone. They come here by their PAN id,
-- ahead of heuristics that might take ciphertext for 6LoWPAN or Zigbee, or else by our heuristic.
-- A post-dissector picks up the rest: commands, secured frames and frames with a bad FCS.

local import = ...
if type(import) ~= "function" then return end

local Capture, Keyring, keyfile = import("capture"), import("keyring"), import("keyfile")
local definitions, display, locate = import("fields"), import("display"), import("locate")
local SHORTEST, length = import("frames").SHORTEST, Tvb.len

local hopseal = Proto("hopseal", "Hopseal")
local remainder = Proto("hopseal_post", "Hopseal commands and secured frames")
hopseal.fields = definitions.fields
hopseal.experts = definitions.experts
hopseal.prefs.keys = Pref.string("Key file", "",
  "The path of a keystore, or of a file from `hopseal keys export`")

local by_pan = DissectorTable.get("wpan.panid")
local claimed_pans = {}
local capture, guess, dissector, last_complaint
-- The frame that the data hook has shown in the packet at hand.
local shown

local function claim(pan)
  if not by_pan:get_dissector(pan) then
    by_pan:add(pan, hopseal)
    claimed_pans[pan] = true
  end
end

local function load_keys()
  if hopseal.prefs.keys == "" then return nil end
  local file, complaint = keyfile.load(hopseal.prefs.keys)
  if complaint and complaint ~= last_complaint then report_failure("Hopseal: " .. complaint) end
  last_complaint = complaint
  return file and Keyring.new(file)
end

-- Wireshark calls this for each capture that it opens or reloads, and when a preference changes.
function hopseal.init()
  for pan in pairs(claimed_pans) do
    by_pan:remove(pan, hopseal)
  end
  claimed_pans, shown, dissector = {}, nil, Dissector.get("hopseal")
  local keys = load_keys()
  if keys then claim(keys.pan) end
  capture, guess = Capture.new(keys, claim), locate.guesser()
end

-- Returns the analysed frame, or nil if it is not Hopseal's.
local function show(pinfo, tree)
  local range, text, cut = locate.frame()
  local frame = range and capture:frame(pinfo.number, pinfo.abs_ts, text, cut, pinfo.visited)
  if frame then display.frame(hopseal, dissector, range, pinfo, tree, frame, capture.hops) end
  return frame
end

function hopseal.dissector(payload, pinfo, tree)
  shown = show(pinfo, tree)
  return (shown or not locate.has_tree()) and length(payload) or 0
end

hopseal:register_heuristic("wpan", function(_, pinfo, tree)
  shown = show(pinfo, tree)
  return shown ~= nil
end)

function remainder.dissector(packet, pinfo, tree)
  -- Half of a capture is acknowledgements.
  local size = length(packet)
  if size < SHORTEST then return 0 end
  local frame = shown and shown.number == pinfo.number and shown or show(pinfo, tree)
  shown = nil
  if not frame and not pinfo.visited and not locate.has_tree() then
    frame = capture:guess(pinfo.number, pinfo.abs_ts, guess(packet, pinfo))
  end
  -- Always from here: reassembly needs 6LoWPAN at the same depth in every pass.
  if frame and frame.for_upper_layer then display.upper_layer(pinfo, tree, frame) end
  return frame and size or 0
end

by_pan:add_for_decode_as(hopseal)
register_postdissector(remainder)

return hopseal
