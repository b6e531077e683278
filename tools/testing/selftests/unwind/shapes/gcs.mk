# SPDX-License-Identifier: GPL-2.0
#
# The programs that run with arm64's Guarded Control Stack on.

$(call program,gcs_eh_frame,eh_frame,gcs $(TABLE_SHAPES))
$(call program,gcs_pac,pac_a_eh_frame,gcs frames arm64_pac)
$(call program,gcs_deceptive,eh_frame_fp,gcs wrong_cfi false_ends ffi,-ldl)
$(call program,gcs_throw,eh_frame,gcs throw,-lstdc++ -Xlinker --wrap=__gxx_personality_v0,\
	$(call lacks,$(CROSS_COMPILE)g++))
