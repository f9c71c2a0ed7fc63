# The report's page needs no cairo but for its pictures. With cairo, all of render/ is built anyway.
PROGRAM_SOURCES += $(if $(filter 1,$(CAIRO)),,$(call sources,render/report))
