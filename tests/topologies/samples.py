"""Small files in other tools' formats."""

K7 = """{"node_count": 4, "channels": [11, 26]}
datetime,src,dst,channel,mean_rssi,pdr,tx_count
2018-01-11T16:00:00.0,0,1,26,-70,1.0,100
2018-01-11T16:00:00.0,0,2,26,-88,0.5,100
2018-01-11T16:01:00.0,1,0,26,,0.9,100
2018-01-11T16:02:00.0,0,1,11,-60,0.25,100
2018-01-11T18:00:00.0,0,1,26,-72,0.8,100
2018-01-11T18:01:00.0,1,0,26,,0.7,100
"""


def cooja(medium, xs=(0, 25, 90, 400)):
    """The form that Cooja has written since 2022."""
    motes = "".join(
        f"""<mote><interface_config>org.contikios.cooja.interfaces.Position
        <pos x="{x}" y="0"/></interface_config>
        <interface_config>MspMoteID<id>{number}</id></interface_config></mote>"""
        for number, x in enumerate(xs, 1)
    )
    return f"""<?xml version="1.0" encoding="UTF-8"?><simconf version="2023090101"><simulation>
    <radiomedium>org.contikios.cooja.radiomediums.{medium}</radiomedium>
    <motetype>SkyMoteType{motes}</motetype></simulation>
    <plugin><plugin_config><mote>0</mote></plugin_config></plugin></simconf>"""


UDGM = """UDGM<transmitting_range>50</transmitting_range>
<interference_range>100</interference_range>
<success_ratio_tx>0.8</success_ratio_tx><success_ratio_rx>0.5</success_ratio_rx>"""
